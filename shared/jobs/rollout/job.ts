import type { Job } from "../../engine/pipeline.ts";
import type { KubeServices } from "../../kube/connect.ts";
import { analysisMeasure } from "./analysis/measure.ts";
import { newCheckpoint, type RolloutCheckpoint } from "./checkpoint.ts";
import { findWarnings, previewRollout } from "./preview.ts";
import { rolloutRemoval } from "./removal-phase.ts";
import type { Rollout } from "./schema.ts";
import { report, reportRemoval } from "./status.ts";
import { rolloutStep } from "./step-phase.ts";
import { gatesOf } from "./strategies/index.ts";
import { isAbortWaiting, isLive } from "./urgency.ts";

function syncNow(checkpoint: RolloutCheckpoint): void {
  checkpoint.nextAt = 0;
}

export const rolloutJob: Job<KubeServices, RolloutCheckpoint> = {
  newCheckpoint,

  // rollout-step → update-status, which schedules the next sync. With one phase, an abort reaches
  // the router in one message. Measurements run in the AnalysisRun's pipeline, so none delays it.
  reconcile: {
    name: "rollout",
    phases: [rolloutStep],
    refresh: syncNow,
    isUrgent: isAbortWaiting,
    report,
  },
  delete: {
    name: "rollout-removal",
    phases: [rolloutRemoval],
    refresh: syncNow,
    report: reportRemoval,
  },

  // An abort has paid for the cold start of `http` or `commands` already, and must find these warm.
  warming: {
    alsoNeeds: (object) =>
      gatesOf((object as Rollout).spec).length > 0 ? [analysisMeasure.name] : [],
    staysWarm: isLive,
  },

  preview: previewRollout,
  advise: findWarnings,
};
