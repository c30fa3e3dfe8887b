import { HOUR, MINUTE, SECOND } from "../runtime/clock.ts";

const UNITS = [
  ["d", 24 * HOUR],
  ["h", HOUR],
  ["m", MINUTE],
] as const;

/** The time since a timestamp, in the largest unit that it has two of: `90s`, `5m`, `3d`. */
export function age(since: string, now: number): string {
  const elapsed = Math.max(0, now - Date.parse(since));
  const [unit, length] = UNITS.find(([, each]) => elapsed >= 2 * each) ?? ["s", SECOND];
  return `${Math.floor(elapsed / length)}${unit}`;
}
