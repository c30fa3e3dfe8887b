import { timestamp } from "../../../runtime/clock.ts";
import type { AnalysisRun } from "../analysis/kinds.ts";
import type { ClusterView } from "../checkpoint.ts";
import type { Runs } from "../release/inputs.ts";
import { availableOf, hashOf, replicasOf, revisionOf, roleOf, selectedBy } from "./objects.ts";
import { sum } from "./pods.ts";
import { replicaSetOf } from "./snapshot.ts";
import { serviceShare, type ReleaseState } from "./state.ts";

type Canary = NonNullable<ClusterView["canary"]>;

/** The part of the status that shows the workload cluster. */
export function viewOf(state: ReleaseState, runs: Runs): ClusterView {
  const { snapshot, release } = state;
  const total = (field: "replicas" | "readyReplicas" | "availableReplicas"): number =>
    sum(snapshot.replicaSets.map(({ status }) => status?.[field] ?? 0));
  return {
    replicas: total("replicas"),
    readyReplicas: total("readyReplicas"),
    availableReplicas: total("availableReplicas"),
    updatedReplicas: replicaSetOf(snapshot, release.hash)?.status?.replicas ?? 0,
    replicaSets: replicaSetsOf(state),
    canary: {
      weights: weightsOf(state),
      currentStepAnalysisRunStatus: runStatusOf(runs.step),
      currentBackgroundAnalysisRunStatus: runStatusOf(runs.background),
    },
  };
}

function replicaSetsOf({
  snapshot,
  release,
  goal,
  checkpoint,
}: ReleaseState): ClusterView["replicaSets"] {
  const all = snapshot.replicaSets.map((set) => {
    const until = checkpoint.reprieves[hashOf(set)]?.until;
    return {
      name: set.metadata.name,
      role: roleOf(set, goal.stable, release.hash),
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

function weightsOf(state: ReleaseState): Canary["weights"] {
  const { strategy, snapshot } = state;
  if (snapshot.splits.length === 0) return undefined;
  const { stableService, canaryService } = strategy;
  const weight = serviceShare(state, "canary");
  return {
    canary: {
      weight,
      serviceName: canaryService,
      podTemplateHash: selectedBy(snapshot.canaryService),
    },
    stable: {
      weight: 100 - weight,
      serviceName: stableService,
      podTemplateHash: selectedBy(snapshot.stableService),
    },
    verified:
      snapshot.blockers.length === 0 && snapshot.splits.every((split) => split.hasWeight(weight)),
  };
}

function runStatusOf(run: AnalysisRun | undefined): Canary["currentStepAnalysisRunStatus"] {
  const { phase = "Pending", message } = run?.status ?? {};
  return run && { name: run.metadata.name, status: phase, message };
}
