import type { Job } from "../../engine/pipeline.ts";
import type { KubeServices } from "../../kube/connect.ts";
import { newCheckpoint, type RolloutCheckpoint } from "./checkpoint.ts";
import { adviseOn, previewRollout } from "./preview.ts";
import { rolloutRemoval } from "./removal-phase.ts";
import { report, reportRemoval } from "./status.ts";
import { rolloutStep } from "./step-phase.ts";

function lookNow(checkpoint: RolloutCheckpoint): void {
  checkpoint.nextAt = 0;
}

export const rolloutJob: Job<KubeServices, RolloutCheckpoint> = {
  newCheckpoint,

  // rollout-step → update-status, which schedules the next look. An abort is one hop from the
  // router this way, and measurements run in the AnalysisRun's pipeline, so none can hold it up.
  reconcile: { name: "rollout", phases: [rolloutStep], refresh: lookNow, report },
  delete: {
    name: "rollout-removal",
    phases: [rolloutRemoval],
    refresh: lookNow,
    report: reportRemoval,
  },

  preview: previewRollout,
  advise: adviseOn,
};
