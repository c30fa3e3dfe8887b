import type { Phase, PhaseContext } from "../../../engine/pipeline.ts";
import type { KubeServices } from "../../../kube/connect.ts";
import { SECOND, timestamp } from "../../../runtime/clock.ts";
import { judge, type Judgement } from "./judge.ts";
import type { AnalysisRun } from "./kinds.ts";
import { readMetric } from "./read-metric.ts";
import { rulesOf, type Rules } from "./rules.ts";
import type { Metric } from "./schema.ts";
import { isVerdict, type MetricResult } from "./status-schema.ts";
import { afterMeasurement, runEnding, stopped, unmeasured, type Ending } from "./tally.ts";
import { oneLine } from "./wording.ts";

/** As in Argo, whatever the interval: five errors take long enough for a first scrape to come. */
const ERROR_RETRY = 10 * SECOND;
const MAX_MESSAGE_LENGTH = 500;

interface Progress {
  result: MetricResult;
  nextAt: number;
}

/** A stored format: add fields, never change them. */
export interface AnalysisCheckpoint {
  startedAt?: number;
  /** In the order of the spec, which cannot change. */
  metrics: Progress[];
  /** Final, once it is set. */
  verdict?: Ending & { at: number };
}

type Context = PhaseContext<KubeServices, AnalysisCheckpoint>;

/** Takes one measurement of each metric that is due. A query changes nothing, so it may be repeated. */
export const analysisMeasure: Phase<KubeServices, AnalysisCheckpoint> = {
  name: "analysis-measure",
  isNeeded: ({ verdict }) => !verdict,
  dueAt({ startedAt, metrics, verdict }) {
    if (verdict) return undefined;
    const open = metrics.filter(({ result }) => !isVerdict(result.phase));
    return startedAt === undefined ? 0 : Math.min(...open.map(({ nextAt }) => nextAt));
  },
  async run(context) {
    const { checkpoint } = context;
    if (!checkpoint.verdict) await advance(context, context.object as AnalysisRun);
    if (!checkpoint.verdict) return { outcome: "Waiting" };
    const { phase, message } = checkpoint.verdict;
    return phase === "Successful" ? { outcome: "Done" } : { outcome: "Failed", message };
  },
};

async function advance(context: Context, run: AnalysisRun): Promise<void> {
  const { checkpoint, clock, signal } = context;
  const startedAt = (checkpoint.startedAt ??= clock.now());
  const metrics = await Promise.all(
    rulesOf(run.spec).map(async (rules, index) => {
      const first = { result: unmeasured(rules), nextAt: startedAt + rules.initialDelay };
      const before = (checkpoint.metrics[index] ??= first);
      const metric = run.spec.metrics[index];
      const isDue = !isVerdict(before.result.phase) && before.nextAt <= clock.now();
      if (!metric || !isDue || run.spec.terminate) return { rules, ...before };
      return { rules, ...(await measured(context, { metric, rules }, before.result)) };
    }),
  );
  signal.throwIfAborted();

  const ownEnding = runEnding(metrics.map(({ result }) => result));
  const isOver = run.spec.terminate || ownEnding !== undefined;
  checkpoint.metrics = metrics.map(({ rules, result, nextAt }) => ({
    result: isOver ? stopped(result, rules) : result,
    nextAt,
  }));
  // The metric that ended the run is the one to name, and not one that it cut short.
  const ending = ownEnding ?? runEnding(checkpoint.metrics.map(({ result }) => result));
  if (!ending) return;
  const message = ending.message ?? (run.spec.terminate ? "Run terminated" : undefined);
  checkpoint.verdict = { phase: ending.phase, message, at: clock.now() };
  context.record({
    type: ending.phase === "Successful" ? "Normal" : "Warning",
    reason: `AnalysisRun${ending.phase}`,
    message: message ?? "every metric that decides was successful",
  });
}

async function measured(
  context: Context,
  { metric, rules }: { metric: Metric; rules: Rules },
  before: MetricResult,
): Promise<Progress> {
  const { clock } = context;
  const startedAt = timestamp(clock.now());
  const reading = await readMetric(context, context.object as AnalysisRun, metric);
  const judgement: Judgement =
    "result" in reading
      ? judge(rules, reading.result)
      : { phase: "Error", message: reading.failure };
  const words = [judgement.message, reading.serverMessage].filter(Boolean).join(": ");
  const message = oneLine(words, MAX_MESSAGE_LENGTH) || undefined;
  const now = clock.now();
  const measurement = { ...judgement, message, startedAt, finishedAt: timestamp(now) };
  return {
    result: afterMeasurement(before, measurement, rules),
    nextAt: now + (judgement.phase === "Error" ? ERROR_RETRY : rules.interval),
  };
}
