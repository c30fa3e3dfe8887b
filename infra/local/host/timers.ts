import { Cron } from "croner";
import { messageOf } from "../../../shared/runtime/log.ts";
import type { TimerFunction } from "./protocol.ts";

/**
 * Fires a timer function on its NCRONTAB schedule, in UTC, skipping any occurrence that would
 * overlap the previous one. Returns the function that stops it.
 */
export function startTimer(
  { name, schedule, runOnStartup }: TimerFunction,
  fire: () => Promise<void>,
): () => void {
  let job: Cron;
  try {
    job = new Cron(
      schedule,
      { mode: "6-part", utcOffset: 0, domAndDow: true, protect: true },
      fire,
    );
  } catch (cause) {
    const problem = `"${schedule}" is not a six-field NCRONTAB schedule such as "*/2 * * * * *"`;
    throw new Error(`function "${name}": ${problem} (${messageOf(cause)})`, { cause });
  }
  if (runOnStartup) void job.trigger();
  return () => job.stop();
}
