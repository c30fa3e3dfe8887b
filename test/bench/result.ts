/** One line of the benchmark's table. */
export interface Result {
  measure: string;
  /** What was measured, with its unit, and what it is held against. */
  slipway: string;
  against: string;
  goal: string;
  outcome: string;
  met: boolean;
}

type Sides = Pick<Result, "measure" | "slipway" | "against">;

export function atMost(limit: number, ratio: number, sides: Sides): Result {
  const outcome = `${ratio.toFixed(2)}×`;
  return { ...sides, goal: `at most ${limit}×`, outcome, met: ratio <= limit };
}

export function faster(least: number, ratio: number, sides: Sides): Result {
  const outcome = `${ratio.toFixed(2)}× faster`;
  return { ...sides, goal: `at least ${least}× faster`, outcome, met: ratio >= least };
}

export function seconds(milliseconds: number) {
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Progress goes to standard error, so that standard output is only the table. */
export function say(line: string) {
  console.error(line);
}
