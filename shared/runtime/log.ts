import { escapeCharacter, truncate, UNSAFE_IN_JSON } from "./text.ts";

const MAX_FIELD_LENGTH = 8192;

/** The message of a line that tells of one of a run's Events. */
export const RUN_EVENT = "event";

export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields are scalars, so that no object, and no Secret inside one, is ever logged whole. */
export interface Log {
  info(message: string, fields?: LogFields): void;
  warn(message: string, fields?: LogFields): void;
  error(message: string, fields?: LogFields): void;
  /** For lines that tell of no change and no new failure. SLIPWAY_LOG_DETAIL may leave them out. */
  routine: Pick<Log, "info" | "warn">;
}

type Level = "info" | "warn" | "error";
type Sink = Record<Level, (line: string) => void>;

/** Writes one JSON object per line. */
export function jsonLog(sink: Sink): Log {
  const at =
    (level: Level) =>
    (message: string, fields?: LogFields): void =>
      sink[level](lineOf({ level, message, ...fields }));
  const routine = { info: at("info"), warn: at("warn") };
  return { ...routine, error: at("error"), routine };
}

/** Any field may quote an outside service, and the log is read in a terminal. */
function lineOf(entry: LogFields): string {
  const json = JSON.stringify(entry, (_, value: unknown) =>
    typeof value === "string" ? truncate(value, MAX_FIELD_LENGTH) : value,
  );
  return json.replaceAll(UNSAFE_IN_JSON, escapeCharacter);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}
