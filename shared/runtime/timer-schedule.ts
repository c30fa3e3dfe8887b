import { Cron } from "croner";
import { z } from "zod";

/** The host takes five fields too, and on some plans an interval such as 00:01:00. */
const INTERVAL = /^(\d+\.)?\d+:\d+:\d+$/;

function isSchedule(text: string): boolean {
  if (INTERVAL.test(text)) return true;
  try {
    return new Cron(text, { mode: "5-or-6-parts" }).nextRun() !== null;
  } catch {
    return false;
  }
}

/** The host would only disable a timer that it cannot read, and nothing would ever be resynced. */
export const timerSchedule = z
  .string()
  .refine(isSchedule, 'must be an NCRONTAB schedule such as "0 * * * * *"');
