import { timestamp } from "../../../runtime/clock.ts";
import type { AnalysisRun } from "../analysis/kinds.ts";
import type { View } from "../checkpoint.ts";
import type { Runs } from "../release/news.ts";
import { availableOf, hashOf, replicasOf, revisionOf, selectedBy } from "./objects.ts";
import { sum } from "./pods.ts";
import { setOf } from "./scene.ts";
import { serviceShare, type Stage } from "./stage.ts";

type Canary = NonNullable<View["canary"]>;

/** The part of the status that shows the workload cluster. */
export function viewOf(stage: Stage, runs: Runs): View {
  const { scene, release } = stage;
  const total = (field: "replicas" | "readyReplicas" | "availableReplicas"): number =>
    sum(scene.replicaSets.map(({ status }) => status?.[field] ?? 0));
  return {
    replicas: total("replicas"),
    readyReplicas: total("readyReplicas"),
    availableReplicas: total("availableReplicas"),
    updatedReplicas: setOf(scene, release.hash)?.status?.replicas ?? 0,
    replicaSets: replicaSetsOf(stage),
    canary: {
      weights: weightsOf(stage),
      currentStepAnalysisRunStatus: runStatusOf(runs.step),
      currentBackgroundAnalysisRunStatus: runStatusOf(runs.background),
    },
  };
}

function replicaSetsOf({ scene, release, goal, checkpoint }: Stage): View["replicaSets"] {
  const all = scene.replicaSets.map((set) => {
    const hash = hashOf(set);
    const until = checkpoint.reprieves[hash]?.until;
    const otherRole = hash === release.hash ? ("canary" as const) : ("old" as const);
    return {
      name: set.metadata.name,
      role: hash === goal.stable ? ("stable" as const) : otherRole,
      revision: revisionOf(set),
      images: (set.spec.template.spec?.containers ?? []).map(({ image = "" }) => image),
      replicas: replicasOf(set),
      available: availableOf(set),
      scaleDownAt: until === undefined ? undefined : timestamp(until),
    };
  });
  return all
    .filter(({ role, replicas }) => role !== "old" || replicas > 0)
    .toSorted((a, b) => b.revision - a.revision);
}

function weightsOf(stage: Stage): Canary["weights"] {
  const { strategy, scene } = stage;
  if (scene.splits.length === 0) return undefined;
  const { stableService, canaryService } = strategy;
  const weight = serviceShare(stage, "canary");
  return {
    canary: {
      weight,
      serviceName: canaryService,
      podTemplateHash: selectedBy(scene.canaryService),
    },
    stable: {
      weight: 100 - weight,
      serviceName: stableService,
      podTemplateHash: selectedBy(scene.stableService),
    },
    verified:
      scene.obstacles.length === 0 && scene.splits.every((split) => split.hasWeight(weight)),
  };
}

function runStatusOf(run: AnalysisRun | undefined): Canary["currentStepAnalysisRunStatus"] {
  const { phase = "Pending", message } = run?.status ?? {};
  return run && { name: run.metadata.name, status: phase, message };
}
