import { Blocked } from "../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../engine/pipeline.ts";
import { describeKey, type StoredObject } from "../objects/object.ts";
import type { Preview, PreviewedRelease, PreviewedStep } from "../objects/preview.ts";
import { formatProblem, type Problem } from "../objects/problem.ts";
import { gateWarnings } from "./analysis/advice.ts";
import { composeGate } from "./gates.ts";
import type { RolloutMemory } from "./memory.ts";
import { countsAt } from "./release/replicas.ts";
import {
  describeStep,
  digestOf,
  gatesOf,
  isRouted,
  scaleAt,
  stepsOf,
  weightAt,
} from "./release/steps.ts";
import type { Rollout, RolloutSpec } from "./schema.ts";
import { misplacedObjects } from "./pod-references.ts";
import { clusterKeyOf } from "./target.ts";

/** What is missing or weak in the objects around a Rollout. */
export async function adviseOn(object: StoredObject, objects: ObjectReader): Promise<Problem[]> {
  const rollout = object as Rollout;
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

/** From the spec alone: the workload cluster is not asked. */
export async function previewRollout({
  object,
  objects,
  memory: { release },
}: PreviewContext<unknown, RolloutMemory>): Promise<Preview> {
  const { spec } = object as Rollout;
  const isSame = release?.template === digestOf(spec.template);
  const change: PreviewedRelease["action"] = isSame ? "none" : "release";
  return {
    resources: [],
    release: { action: release ? change : "create", routed: isRouted(spec), steps: stagesOf(spec) },
    warnings: (await adviseOn(object, objects)).map(formatProblem),
  };
}

function stagesOf(spec: RolloutSpec): PreviewedStep[] {
  const steps = stepsOf(spec).map((step, index) => {
    const asked = weightAt(spec, index);
    const { canary, stable } = countsAt(spec, asked, scaleAt(spec, index));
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
