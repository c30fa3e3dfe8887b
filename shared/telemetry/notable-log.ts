import { Allowance } from "../runtime/allowance.ts";
import { SECOND, type Clock } from "../runtime/clock.ts";
import { RUN_EVENT, type Log, type LogFields } from "../runtime/log.ts";
import type { TelemetrySettings } from "../runtime/telemetry-settings.ts";

/** For each message and reason, so that a flood of one kind hides no other. */
const FLOOD = { burst: 200, every: 6 * SECOND };

/** The log without its routine lines, and with floods of one warning thinned out. */
export function notableLog(
  log: Log,
  { detail }: Pick<TelemetrySettings, "detail">,
  clock: Clock,
): Log {
  if (detail === "all") return log;
  const allowances = new Map<string, Allowance>();
  const limited =
    (level: "warn" | "error") =>
    (message: string, fields?: LogFields): void => {
      // The engine tells an object's first failure from a repeat, and has thinned these already.
      if (message === RUN_EVENT) return log[level](message, fields);
      const kind = `${message} ${fields?.["reason"]}`;
      const allowance = allowances.get(kind) ?? new Allowance(FLOOD);
      allowances.set(kind, allowance);
      const granted = allowance.take(clock.now());
      if (granted) log[level](message, { ...fields, ...granted });
    };
  const drop = (): void => {};
  return {
    info: (message, fields) => log.info(message, fields),
    warn: limited("warn"),
    error: limited("error"),
    routine: { info: drop, warn: drop },
  };
}
