export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields are scalars, so that no object, and no Secret inside one, is ever logged whole. */
export interface Log {
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
}

type Sink = Record<keyof Log, (line: string) => void>;

/** Writes one JSON object per line. */
export function jsonLog(sink: Sink): Log {
  const at =
    (level: keyof Log) =>
    (message: string, fields?: LogFields): void =>
      sink[level](JSON.stringify({ level, message, ...fields }));
  return { info: at("info"), warn: at("warn"), error: at("error") };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
