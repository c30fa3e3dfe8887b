import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../../engine/pipeline.ts";
import { KubeError } from "../../kube/client.ts";
import { connect, type KubeServices } from "../../kube/connect.ts";
import type { WorkloadCluster } from "../../kube/workload-cluster-kind.ts";
import { describeKey, type StoredObject } from "../../model/object.ts";
import type { Preview, PreviewedRelease, PreviewedStep } from "../../model/preview.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { SECOND } from "../../runtime/clock.ts";
import { TimeoutError } from "../../runtime/timeout.ts";
import { gateWarnings } from "./analysis/advice.ts";
import { findCurrent, startOf } from "./cluster/identify.ts";
import { hashOf, replicasOf } from "./cluster/objects.ts";
import { readScene } from "./cluster/scene.ts";
import { sized, trackDefaultedReplicas, trackReplicas } from "./cluster/size.ts";
import { composeGate } from "./gates.ts";
import { newCheckpoint, type RolloutCheckpoint } from "./checkpoint.ts";
import { describeStep, digestOf, scaleAt, weightAt } from "./release/steps.ts";
import type { Rollout, SizedSpec } from "./schema.ts";
import { misplacedObjects } from "./pod-references.ts";
import { gatesOf, isRouted, strategyOf } from "./strategies/index.ts";
import { clusterKeyOf } from "./target.ts";

const CALL_TIMEOUT = 10 * SECOND;

type Change = Pick<PreviewedRelease, "action" | "adopts">;
type Context = PreviewContext<KubeServices, RolloutCheckpoint>;

/** What is missing or weak in the objects around a Rollout. */
export async function adviseOn(object: StoredObject, objects: ObjectReader): Promise<Problem[]> {
  const rollout = sized(object as Rollout, newCheckpoint());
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
  const advice = (await Promise.all([...ofGates, misplacedObjects(rollout, objects)])).flat();
  const cluster = clusterKeyOf(rollout);
  if (await objects.get(cluster)) return advice;
  return [
    { path: [], message: `it waits for ${describeKey(cluster)}, which does not exist` },
    ...advice,
  ];
}

/** The workload cluster is asked only before the first release, for pods that are there already. */
export async function previewRollout(context: Context): Promise<Preview> {
  const { object, objects, checkpoint } = context;
  const rollout = object as Rollout;
  const warnings = (await adviseOn(object, objects)).map(formatProblem);
  const isSame = checkpoint.release?.template === digestOf(rollout.spec.template);
  let change: Change = { action: isSame ? "none" : "release" };
  if (!checkpoint.release) {
    change = await firstChange(context, rollout).catch((error: unknown) => {
      const isSlowSignIn = error instanceof TimeoutError && error.scope === "call";
      if (!(error instanceof Blocked || error instanceof KubeError || isSlowSignIn)) throw error;
      warnings.push(`the plan cannot tell which running pods it would adopt: ${error.message}`);
      return { action: "create" };
    });
  }
  const { spec } = sized(rollout, checkpoint);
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
  const scene = await readScene(client, rollout);
  if (scene.replicaSets.length === 0) return { action: "create" };

  trackDefaultedReplicas(rollout, checkpoint);
  trackReplicas(rollout, checkpoint, scene);
  const { hash, stable } = startOf(
    rollout,
    checkpoint,
    scene,
    await findCurrent(client, rollout, scene),
  );
  const adopts = scene.replicaSets.map((set) => {
    const otherRole = hashOf(set) === hash ? ("canary" as const) : ("old" as const);
    const role = hashOf(set) === stable ? ("stable" as const) : otherRole;
    return { name: set.metadata.name, role, pods: replicasOf(set) };
  });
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
