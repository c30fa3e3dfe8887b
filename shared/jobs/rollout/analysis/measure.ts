import type { Phase, PhaseContext } from "../../../engine/pipeline.ts";
import type { KubeServices } from "../../../kube/connect.ts";
import { SECOND, timestamp } from "../../../runtime/clock.ts";
import { announceBadResult } from "./announce.ts";
import type { AnalysisCheckpoint, MetricProgress } from "./checkpoint.ts";
import { judge, type Judgement } from "./judge.ts";
import type { AnalysisRun } from "./kinds.ts";
import { readMetric } from "./read-metric.ts";
import { settingsOf, type MetricSettings } from "./settings.ts";
import type { Metric } from "./schema.ts";
import { isVerdict, type MetricResult } from "./status-schema.ts";
import { afterMeasurement, runVerdict, stopEarly, emptyResult } from "./tally.ts";
import { oneLine } from "./wording.ts";

/** As in Argo, whatever the interval: five errors take long enough for a first scrape to come. */
const ERROR_RETRY = 10 * SECOND;
const MAX_MESSAGE_LENGTH = 500;

type Context = PhaseContext<KubeServices, AnalysisCheckpoint>;

/** Takes one measurement of each metric that is due. A reading is safe to repeat. */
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
    if (!checkpoint.verdict) await measureDueMetrics(context, context.object as AnalysisRun);
    await announceBadResult(context);
    if (!checkpoint.verdict) return { outcome: "Waiting" };
    const { phase, message } = checkpoint.verdict;
    return phase === "Successful" ? { outcome: "Done" } : { outcome: "Failed", message };
  },
};

async function measureDueMetrics(context: Context, run: AnalysisRun): Promise<void> {
  const { checkpoint, clock, signal } = context;
  const startedAt = (checkpoint.startedAt ??= clock.now());
  const metrics = await Promise.all(
    settingsOf(run.spec).map(async (settings, index) => {
      const first = { result: emptyResult(settings), nextAt: startedAt + settings.initialDelay };
      const before = (checkpoint.metrics[index] ??= first);
      const metric = run.spec.metrics[index];
      const isDue = !isVerdict(before.result.phase) && before.nextAt <= clock.now();
      if (!metric || !isDue || run.spec.terminate) return { settings, ...before };
      return { settings, ...(await takeMeasurement(context, { metric, settings }, before.result)) };
    }),
  );
  signal.throwIfAborted();

  const naturalVerdict = runVerdict(metrics.map(({ result }) => result));
  const isOver = run.spec.terminate || naturalVerdict !== undefined;
  checkpoint.metrics = metrics.map(({ settings, result, nextAt }) => ({
    result: isOver ? stopEarly(result, settings) : result,
    nextAt,
  }));
  // The verdict names the metric that ended the run, and not a metric that was stopped early.
  const verdict = naturalVerdict ?? runVerdict(checkpoint.metrics.map(({ result }) => result));
  if (!verdict) return;
  const message = verdict.message ?? (run.spec.terminate ? "Run terminated" : undefined);
  checkpoint.verdict = { phase: verdict.phase, message, at: clock.now() };
  context.record({
    type: verdict.phase === "Successful" ? "Normal" : "Warning",
    reason: `AnalysisRun${verdict.phase}`,
    message: message ?? "every metric that decides was successful",
  });
}

async function takeMeasurement(
  context: Context,
  { metric, settings }: { metric: Metric; settings: MetricSettings },
  before: MetricResult,
): Promise<MetricProgress> {
  const { clock } = context;
  const startedAt = timestamp(clock.now());
  const reading = await readMetric(context, context.object as AnalysisRun, metric);
  const judgement: Judgement =
    "result" in reading
      ? judge(settings, reading.result)
      : { phase: "Error", message: reading.failure };
  const words = [judgement.message, reading.serverMessage].filter(Boolean).join(": ");
  const message = oneLine(words, MAX_MESSAGE_LENGTH) || undefined;
  const now = clock.now();
  const measurement = { ...judgement, message, startedAt, finishedAt: timestamp(now) };
  return {
    result: afterMeasurement(before, measurement, settings),
    nextAt: now + (judgement.phase === "Error" ? ERROR_RETRY : settings.interval),
  };
}
