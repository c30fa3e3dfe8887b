import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../../engine/pipeline.ts";
import { connect, type KubeServices } from "../../kube/connect.ts";
import type { WorkloadCluster } from "../../kube/workload-cluster-kind.ts";
import { describeKey, type StoredObject } from "../../model/object.ts";
import type { Preview, PreviewedRelease, PreviewedStep } from "../../model/preview.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { SECOND } from "../../runtime/clock.ts";
import { gateWarnings } from "./analysis/warnings.ts";
import { findCurrent, identifyRelease } from "./cluster/revisions.ts";
import { replicasOf, roleOf } from "./cluster/objects.ts";
import { readSnapshot } from "./cluster/snapshot.ts";
import { withReplicas, trackDefaultedReplicas, trackReplicas } from "./cluster/replica-count.ts";
import { composeGate } from "./gates.ts";
import { newCheckpoint, type RolloutCheckpoint } from "./checkpoint.ts";
import { describeStep, digestOf, scaleAt, weightAt } from "./release/steps.ts";
import type { Rollout, SizedSpec } from "./schema.ts";
import { misplacedObjects } from "./pod-references.ts";
import { gatesOf, isRouted, strategyOf } from "./strategies/index.ts";
import { clusterKeyOf } from "./target.ts";
import { isExpected } from "./errors.ts";

const CALL_TIMEOUT = 10 * SECOND;

type Change = Pick<PreviewedRelease, "action" | "adopts">;
type Context = PreviewContext<KubeServices, RolloutCheckpoint>;

/** Warns of missing or weak objects that the Rollout refers to. */
export async function findWarnings(
  object: StoredObject,
  objects: ObjectReader,
): Promise<Problem[]> {
  const rollout = withReplicas(object as Rollout, newCheckpoint());
  const hashes = { Stable: "stable", Latest: digestOf(rollout.spec.template) };
  const ofGates = gatesOf(rollout.spec).map(async (gate): Promise<Problem[]> => {
    try {
      const warnings = gateWarnings(await composeGate(objects, rollout, gate, hashes));
      return warnings.map(({ message }) => ({ path: gate.path, message }));
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      return [{ path: [], message: `no release can start: ${error.message}` }];
    }
  });
  const warnings = (await Promise.all([...ofGates, misplacedObjects(rollout, objects)])).flat();
  const cluster = clusterKeyOf(rollout);
  if (await objects.get(cluster)) return warnings;
  return [
    { path: [], message: `it waits for ${describeKey(cluster)}, which does not exist` },
    ...warnings,
  ];
}

/** The workload cluster is asked only before the first release, for pods that are there already. */
export async function previewRollout(context: Context): Promise<Preview> {
  const { object, objects, checkpoint } = context;
  const rollout = object as Rollout;
  const warnings = (await findWarnings(object, objects)).map(formatProblem);
  const isSame = checkpoint.release?.template === digestOf(rollout.spec.template);
  let change: Change = { action: isSame ? "none" : "release" };
  if (!checkpoint.release) {
    change = await firstChange(context, rollout).catch((error: unknown) => {
      if (!isExpected(error)) throw error;
      warnings.push(`the plan cannot tell which running pods it would adopt: ${error.message}`);
      return { action: "create" };
    });
  }
  const { spec } = withReplicas(rollout, checkpoint);
  return {
    resources: [],
    release: { ...change, routed: isRouted(spec), steps: previewSteps(spec) },
    warnings,
  };
}

async function firstChange(context: Context, rollout: Rollout): Promise<Change> {
  const { services, objects, checkpoint } = context;
  const cluster = (await objects.get(clusterKeyOf(rollout))) as WorkloadCluster | undefined;
  if (!services || !cluster) return { action: "create" };
  const client = await connect({ ...context, services, timing: { call: CALL_TIMEOUT } }, cluster);
  const snapshot = await readSnapshot(client, rollout);
  if (snapshot.replicaSets.length === 0) return { action: "create" };

  trackDefaultedReplicas(rollout, checkpoint);
  trackReplicas(rollout, checkpoint, snapshot);
  const current = await findCurrent(client, rollout, snapshot);
  const { hash, stable } = identifyRelease(rollout, checkpoint, snapshot, current);
  const adopts = snapshot.replicaSets.map((set) => ({
    name: set.metadata.name,
    role: roleOf(set, stable, hash),
    pods: replicasOf(set),
  }));
  if (hash !== stable) return { action: "release", adopts };
  return { action: adopts.some(({ role }) => role === "stable") ? "adopt" : "create", adopts };
}

function previewSteps(spec: SizedSpec): PreviewedStep[] {
  const strategy = strategyOf(spec);
  const steps = strategy.steps.map((step, index) => {
    const asked = weightAt(strategy.steps, index);
    const scale = scaleAt(strategy.steps, index);
    const { canary, stable } = strategy.podCounts(spec.replicas, asked, scale);
    const weight = isRouted(spec) ? asked : Math.round((100 * canary) / (canary + stable || 1));
    const description = describeStep(step);
    return { step: index, description, canaryPods: canary, stablePods: stable, weight };
  });
  const end = {
    description: "becomes stable",
    canaryPods: spec.replicas,
    stablePods: 0,
    weight: 100,
  };
  return [...steps, end];
}
