import type { Job, Report, ReportInput } from "../../../engine/pipeline.ts";
import type { KubeServices } from "../../../kube/connect.ts";
import type { AnalysisCheckpoint } from "./checkpoint.ts";
import { analysisMeasure } from "./measure.ts";
import { statusOf } from "./status.ts";

export const analysisRunJob: Job<KubeServices, AnalysisCheckpoint> = {
  newCheckpoint: () => ({ metrics: [] }),

  // analysis-measure → update-status, which schedules the next measurement
  reconcile: {
    name: "analysis",
    phases: [analysisMeasure],
    // A resync must neither bring a measurement forward nor undo a verdict.
    refresh: () => {},
    report,
  },
};

function report(input: ReportInput<AnalysisCheckpoint>): Report {
  const { object, checkpoint, failedPhases, now } = input;
  const status = statusOf(object, checkpoint, now, failedPhases[analysisMeasure.name]?.message);
  const ended = status.phase === "Successful" ? "Succeeded" : "Failed";
  return { object: { ...object, status }, outcome: checkpoint.verdict ? ended : "Waiting" };
}
