import { MINUTE } from "../../../shared/runtime/clock.ts";

/** The default of SLIPWAY_RESYNC_INTERVAL. */
export const INTERVAL = 10 * MINUTE;
export const FEW = 100;
/** Set it lower to try a change in less time. */
export const MANY = Number(process.env["SLIPWAY_BENCH_NETWORKS"] ?? 10_000);

export function thousands(count: number) {
  return count.toLocaleString("en");
}
