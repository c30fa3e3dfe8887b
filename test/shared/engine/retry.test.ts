import { expect, it } from "vitest";
import { nextRetry } from "../../../shared/engine/retry.ts";

const context = { clock: { now: () => 5000 }, timing: { retryMin: 1000, retryMax: 60_000 } };

it.each([
  [undefined, true, 1, 1000],
  [1, true, 2, 2000],
  [3, true, 4, 8000],
  [2000, true, 2001, 60_000],
  [0, false, 0, 1000],
  [3, false, 3, 4000],
])("after %s failures, another (counted: %s) makes %i and waits up to %i ms", (...row) => {
  const [failures, isCounted, count, ceiling] = row;
  const retry = nextRetry(context, failures, { isCounted });
  expect(retry.count).toBe(count);
  expect(retry.at - 5000).toBeGreaterThanOrEqual(ceiling / 2);
  expect(retry.at - 5000).toBeLessThanOrEqual(ceiling);
});
