import { Blocked } from "../../engine/blocked.ts";
import type { Outcome, Phase, PhaseContext } from "../../engine/pipeline.ts";
import {
  DELETION_PROTECTED,
  describeProtected,
  protectedCondition,
} from "../../engine/dependents/protection.ts";
import { nextRetry } from "../../engine/retry.ts";
import { isObserveOnly } from "../../model/annotations.ts";
import { isAsStored } from "../../model/json/json-values.ts";
import { mergePatch } from "../../model/json/merge-patch.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import { retryOnConflict } from "../../store/errors.ts";
import { isPaused, type Cluster } from "../../model/cluster-api/cluster.ts";
import { readTopology } from "./schema/read-topology.ts";
import { CONTROL_PLANE, INFRASTRUCTURE, PHASES, WORKERS } from "./checkpoint.ts";
import { OBSERVED_STATE, PAUSED_STATE } from "./checkpoint.ts";
import type { ConditionState, PhaseName, TopologyCheckpoint } from "./checkpoint.ts";
import { whyNotMade } from "./aks-pools.ts";
import type { Subject, TopologyChanges } from "./reconcile/changes.ts";
import { fieldsCondition, fieldWarnings } from "./reconcile/field-warnings.ts";
import type { Changes } from "./reconcile/machines.ts";
import { writeAll } from "../../model/cluster-api/write-order.ts";
import { awaitsProvider } from "./status/observe.ts";
import { VERSION_REFUSED } from "../../model/cluster-api/kubernetes-version.ts";
import { keptDefaultsOf, statusWithDefaults } from "./variables/kept-defaults.ts";
import {
  findAssignedChanges,
  readClassInUse,
  requireNoNewWaves,
} from "./waves/assigned-changes.ts";

type Context = PhaseContext<unknown, TopologyCheckpoint>;

export const POOL_UNSUPPORTED = "MachinePoolUnsupported";
export const DUPLICATE_DEPLOYMENT = "DuplicateDeployment";

const PARTS = {
  [INFRASTRUCTURE]: "infrastructure",
  [CONTROL_PLANE]: "controlPlane",
  [WORKERS]: "workers",
} as const;

/** Each phase computes the changes for the whole topology, and applies only its own part. */
export function topologyPhases(
  hasMachinesOn: (cluster: Cluster) => boolean,
): Phase<unknown, TopologyCheckpoint>[] {
  return PHASES.map((phase) => ({
    name: phase,
    isNeeded: ({ pending }) => phase === INFRASTRUCTURE || pending.includes(phase),
    dueAt({ pending, retry }) {
      if (pending.includes(phase)) return 0;
      return phase === INFRASTRUCTURE ? retry?.at : undefined;
    },
    async run(context) {
      try {
        return await retryOnConflict(() => runPhase(context, phase, hasMachinesOn));
      } catch (error) {
        if (!(error instanceof Blocked)) throw error;
        return recordBlocked(context, error);
      }
    },
  }));
}

async function runPhase(
  context: Context,
  phase: PhaseName,
  hasMachinesOn: (cluster: Cluster) => boolean,
): Promise<Outcome> {
  const { object, objects, checkpoint } = context;
  checkpoint.awaitedPools = undefined;
  const cluster = (await objects.get(keyOf(object))) as Cluster | undefined;
  const isUnchanged =
    cluster?.metadata.uid === object.metadata.uid &&
    cluster.metadata.generation === object.metadata.generation;
  const topology = isUnchanged ? readTopology(cluster) : undefined;
  if (!cluster || !topology) return { outcome: "Waiting", halt: true };
  const subject = {
    cluster,
    topology,
    hasMachinesOn: hasMachinesOn(cluster),
    objects,
    admission: objects.admission,
  };
  const inUse = await readClassInUse(subject);
  checkpoint.hold = inUse.assignment?.hold;
  if (isPaused(cluster) || isObserveOnly(cluster)) {
    const { reason, message = "" } = isPaused(cluster) ? PAUSED_STATE : OBSERVED_STATE;
    throw new Blocked(reason, message, { severity: "Info" });
  }

  // The first phase decides which later ones have work, so only it can vouch for a revision.
  if (phase === INFRASTRUCTURE) noteRevision(context, inUse.assignment?.revision);
  const changes = await findAssignedChanges(subject, inUse);
  if (checkpoint.rendered)
    checkpoint.rendered.awaitsProvider = awaitsProvider(changes) || undefined;
  if (hasWork(changes[PARTS[phase]])) await requireNoNewWaves(subject, inUse);
  await applyChanges(context, await saveDefaults(context, cluster, changes), changes[PARTS[phase]]);
  const later = PHASES.slice(PHASES.indexOf(phase) + 1);
  checkpoint.pending = [
    ...checkpoint.pending.filter((other) => other !== phase && !later.includes(other)),
    ...later.filter((other) => hasWork(changes[PARTS[other]])),
  ];
  checkpoint.obstacle = obstacleOf(subject, changes);
  if (changes.awaitedPools.length > 0) checkpoint.awaitedPools = changes.awaitedPools;
  if (phase === INFRASTRUCTURE)
    checkpoint.fields = fieldsCondition(fieldWarnings(changes, objects.admission));
  checkpoint.retry = undefined;
  return { outcome: "Done" };
}

function noteRevision(context: Context, revision: string | undefined): void {
  const { checkpoint } = context;
  const last = checkpoint.rendered?.revision;
  if (last && revision && last !== revision) {
    const message = `it moves from revision ${last} of its class to ${revision}`;
    context.record({ type: "Normal", reason: "ClassRevisionChanged", message });
  }
  checkpoint.rendered = revision ? { revision } : undefined;
}

/** Records the variable defaults in status, before any object is rendered from them and stored. */
async function saveDefaults(
  context: Context,
  cluster: Cluster,
  { defaults }: TopologyChanges,
): Promise<Cluster> {
  if (isAsStored(defaults, keptDefaultsOf(cluster))) return cluster;
  await context.saveCheckpoint();
  return (await context.updateStatus((live) => statusWithDefaults(live, defaults))) as Cluster;
}

async function applyChanges(context: Context, cluster: Cluster, changes: Changes): Promise<void> {
  const { objects } = context;
  const note = (reason: string, subject: StoredObject): void =>
    context.record({ type: "Normal", reason, message: describeKey(keyOf(subject)) });

  const revisions = changes.revisions.filter(({ live, next }) => next !== live);
  await writeAll(revisions, async ({ live, manifest, next }) => {
    await context.saveCheckpoint();
    await objects.apply(manifest, live);
    note(live ? "Updated" : "Created", next);
  });
  if (Object.keys(changes.references).length > 0) {
    await context.saveCheckpoint();
    await objects.apply(
      { ...cluster, spec: mergePatch(cluster.spec, changes.references) },
      cluster,
    );
  }
  for (const leaving of changes.deletions) {
    const kept = await objects.protectedInCascade(leaving);
    if (kept.length > 0) {
      throw new Blocked(DELETION_PROTECTED, describeProtected(kept), { retries: true });
    }
    await context.saveCheckpoint();
    await objects.delete(keyOf(leaving), cluster);
    note("Deleted", leaving);
  }
}

function hasWork({ revisions, references, deletions }: Changes): boolean {
  return (
    revisions.some(({ live, next }) => next !== live) ||
    Object.keys(references).length > 0 ||
    deletions.length > 0
  );
}

/** Why the topology will still be incomplete after all the changes are applied, if it will. */
export function obstacleOf(
  { topology, hasMachinesOn }: Subject,
  { blockedBy, protectedKeys, duplicates, clusterClass }: TopologyChanges,
): ConditionState | undefined {
  if (protectedKeys.length > 0) return protectedCondition(protectedKeys);
  if (blockedBy) {
    const severity = blockedBy.reason === VERSION_REFUSED ? "Error" : "Info";
    return { status: "False", severity, ...blockedBy };
  }
  if (duplicates.length > 0) {
    const message = `${duplicates.map(describeKey).join(", ")} is not adopted, because its entry has a worker with machines; delete one of the two`;
    return { status: "False", severity: "Warning", reason: DUPLICATE_DEPLOYMENT, message };
  }
  const unmade = new Map<string, string[]>();
  for (const pool of topology.pools) {
    const why = whyNotMade(pool, clusterClass, hasMachinesOn);
    if (why) unmade.set(why, [...(unmade.get(why) ?? []), pool.name]);
  }
  if (unmade.size === 0) return undefined;
  const message = [...unmade]
    .map(([why, names]) => `nothing is made for ${names.join(", ")}: ${why}`)
    .join(". ");
  return { status: "False", severity: "Warning", reason: POOL_UNSUPPORTED, message };
}

function recordBlocked(context: Context, { reason, message, severity, retries }: Blocked): Outcome {
  const { checkpoint } = context;
  checkpoint.pending = [];
  checkpoint.obstacle = { status: "False", severity, reason, message };
  checkpoint.retry = retries ? nextRetry(context, checkpoint.retry?.count) : undefined;
  if (severity !== "Info") context.record({ type: "Warning", reason, message });
  return { outcome: severity === "Info" ? "Waiting" : "Failed", message, halt: true };
}
