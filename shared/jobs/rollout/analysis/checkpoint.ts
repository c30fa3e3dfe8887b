import type { MetricResult } from "./status-schema.ts";
import type { Verdict } from "./tally.ts";

export interface MetricProgress {
  result: MetricResult;
  nextAt: number;
}

/** A stored format: add fields, never change them. */
export interface AnalysisCheckpoint {
  startedAt?: number;
  /** In the order of the spec, which cannot change. */
  metrics: MetricProgress[];
  /** Final, once it is set. */
  verdict?: Verdict & { at: number };
}
