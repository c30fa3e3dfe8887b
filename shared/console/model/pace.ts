/** The least and the most time between two polls, in milliseconds. */
export type Pace = readonly [least: number, most: number];

export const OBJECT_PACE: Pace = [2000, 15_000];

/** Every poll reads every row, so a larger fleet is read less often: 1,000 rows every 30 s. */
export function fleetPace(rows: number): Pace {
  const least = Math.min(5000 + rows * 25, 60_000);
  return [least, Math.max(30_000, 2 * least)];
}

/** Each poll that finds no change lengthens the delay. */
export function nextDelay([least, most]: Pace, quietPolls: number): number {
  return Math.min(least * 1.5 ** quietPolls, most);
}
