import type { ObjectReader, PhaseContext } from "../../engine/pipeline.ts";
import { isAsStored } from "../../model/json/json-values.ts";
import { keyOf, type Manifest, type ObjectKey } from "../../model/object.ts";
import { ConflictError } from "../../store/errors.ts";
import type { AnalysisRun, AnalysisRunSpec } from "./analysis/kinds.ts";
import { HASH_LABEL, REVISION } from "./cluster/objects.ts";
import { withReplicas } from "./cluster/replica-count.ts";
import { composeGate } from "./gates.ts";
import type { Release, RolloutCheckpoint } from "./checkpoint.ts";
import type { Runs } from "./release/inputs.ts";
import type { Gate } from "./strategies/strategy.ts";
import type { Rollout } from "./schema.ts";
import { ARGO_GROUP, clusterKeyOf, WORKLOAD_CLUSTER } from "./target.ts";

const KIND = "AnalysisRun";
const DEFAULT_HISTORY_LIMIT = 5;

type Context = PhaseContext<unknown, RolloutCheckpoint>;
type Reader = Pick<Context, "object"> & { objects: ObjectReader };

export async function readRuns(context: Reader, release: Release): Promise<Runs> {
  const read = async (name: string | undefined): Promise<AnalysisRun | undefined> => {
    const run = name === undefined ? undefined : await context.objects.get(runKey(context, name));
    return run && isOwn(context, run) ? (run as AnalysisRun) : undefined;
  };
  const [step, background] = await Promise.all([release.stepRun, release.backgroundRun].map(read));
  return { step, background };
}

/** The spec of the AnalysisRun that the release would start at a gate. Throws Blocked. */
export function runSpecFor(
  context: Context,
  release: Release,
  gate: Gate,
): Promise<AnalysisRunSpec> {
  const { object, objects, checkpoint } = context;
  const hashes = { Stable: checkpoint.stable ?? "", Latest: release.hash };
  return composeGate(objects, withReplicas(object as Rollout, checkpoint), gate, hashes);
}

/** Saves the AnalysisRun's name first, so that a crash cannot orphan the run. */
export async function startRun(context: Context, release: Release, gate: Gate): Promise<void> {
  const { object: rollout, objects, checkpoint } = context;
  const spec = await runSpecFor(context, release, gate);
  const slot = gate.mustEnd ? "stepRun" : "backgroundRun";
  const purpose = gate.mustEnd ? `step${release.index}` : "background";
  let name = release[slot];
  // An earlier Rollout of the same name may have left a run with this name.
  while (name === undefined || (await objects.get(runKey(context, name)))) {
    checkpoint.runCount += 1;
    name = `${rollout.metadata.name}-${release.revision}-${purpose}-${checkpoint.runCount}`;
  }
  release[slot] = name;
  await context.saveCheckpoint();
  await objects.apply(newRun(context, release, { name, spec, isStep: gate.mustEnd }));
}

/** Stops the runs that the release has left behind, and deletes those past the history limits. */
export async function cleanUpRuns(context: Context, release: Release): Promise<void> {
  const { objects, checkpoint } = context;
  const rollout = context.object as Rollout;
  const left: AnalysisRun[] = [];
  for await (const other of objects.referrers(keyOf(rollout))) {
    const isCurrent = [release.stepRun, release.backgroundRun].includes(other.metadata.name);
    if (other.kind === KIND && isOwn(context, other) && !isCurrent) left.push(other as AnalysisRun);
  }
  const newestFirst = left.toSorted((a, b) => numberOf(b) - numberOf(a));
  const ended = newestFirst.filter(({ status }) => status?.completedAt);
  const limits = rollout.spec.analysis;
  const beyond = (isSuccess: boolean, limit = DEFAULT_HISTORY_LIMIT): AnalysisRun[] =>
    ended.filter(({ status }) => (status?.phase === "Successful") === isSuccess).slice(limit);
  const expired = [
    ...beyond(true, limits?.successfulRunHistoryLimit),
    ...beyond(false, limits?.unsuccessfulRunHistoryLimit),
  ];
  const running = left.filter((run) => !ended.includes(run));

  await context.saveCheckpoint();
  for (const run of expired) await objects.delete(keyOf(run), rollout);
  for (const run of running) await terminate(context, run);
  // A run wakes the Rollout once it has stopped, and then counts against the history limits.
  checkpoint.hasLeftRuns = running.length > 0;
}

/** A run writes its status at every measurement, so this write often conflicts. */
async function terminate(context: Context, run: AnalysisRun): Promise<void> {
  if (run.spec.terminate) return;
  try {
    await context.objects.apply({ ...run, spec: { ...run.spec, terminate: true } }, run);
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    const fresh = await context.objects.get(keyOf(run));
    if (fresh && !isAsStored(fresh, run)) await terminate(context, fresh as AnalysisRun);
  }
}

function newRun(
  { object: rollout }: Context,
  release: Release,
  { name, spec, isStep }: { name: string; spec: AnalysisRunSpec; isStep: boolean },
): Manifest {
  const { apiVersion, kind, metadata } = rollout;
  const purpose: Record<string, string> = isStep
    ? { "rollout-type": "Step", "step-index": String(release.index) }
    : { "rollout-type": "Background" };
  return {
    apiVersion,
    kind: KIND,
    metadata: {
      name,
      namespace: metadata.namespace,
      labels: { [HASH_LABEL]: release.hash, ...purpose },
      annotations: {
        [REVISION]: String(release.revision),
        [WORKLOAD_CLUSTER]: clusterKeyOf(rollout).name,
      },
      ownerReferences: [
        { apiVersion, kind, name: metadata.name, uid: metadata.uid, controller: true },
      ],
    },
    spec,
  };
}

function runKey({ object }: Reader, name: string): ObjectKey {
  return { group: ARGO_GROUP, kind: KIND, namespace: object.metadata.namespace ?? "", name };
}

function isOwn({ object }: Reader, { metadata }: Context["object"]): boolean {
  return metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid) ?? false;
}

function numberOf({ metadata }: AnalysisRun): number {
  return Number(metadata.name.split("-").at(-1)) || 0;
}
