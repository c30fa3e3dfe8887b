import { Blocked } from "../../../engine/blocked.ts";
import { protectedCondition } from "../../../engine/dependents/protection.ts";
import { permittedCluster } from "../../../kube/managed-cluster.ts";
import { isImported, isOrphaning } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../../model/object.ts";
import { enrolImported, requireAdopted } from "../machine/adoption.ts";
import { OUTDATED } from "../machine/labels.ts";
import { machinesOwnedBy, type Machine } from "../machine/model.ts";
import { ANOTHER_PROVIDER } from "../machine/parts.ts";
import { clusterForDeletion } from "../machine/phase.ts";
import { requireNoProblems } from "../machine/problems.ts";
import { countMachines, worstMachine } from "../machine/summary.ts";
import { needsUpdate, updateMachine } from "../machine/update.ts";
import { requireRecordedMachines } from "../unrecorded/gate.ts";
import { Batches } from "./batches.ts";
import type { SetContext } from "./checkpoint.ts";
import { replaceFailedAfterEdit } from "./corrected-template.ts";
import { DISABLE_MACHINE_CREATE, MACHINE_LIMIT, readMachineSet, revisionOf } from "./model.ts";
import { machineSetProblems } from "./problems.ts";
import { hasRecovered, remediate } from "./remediate.ts";
import { inPlaceFields, scaleDown, scaleUp } from "./scale.ts";

/** Milliseconds between two counts, for each Machine, in a set of more than `SMALL_SET`. */
const RECOUNT_DELAY = 100;
const SMALL_SET = 10;

export async function reconcileSet(context: SetContext): Promise<number | undefined> {
  const { object, checkpoint } = context;
  // Its deployment waits to hear this, whatever else holds the set up.
  checkpoint.creationDisabled = DISABLE_MACHINE_CREATE in (object.metadata.annotations ?? {});
  checkpoint.observedRevision = revisionOf(object);
  const managed = await permittedCluster(context);
  const later = nextCount(context);
  if (later) return later;

  requireNoProblems(machineSetProblems(object));
  const spec = readMachineSet(object);
  const batches = new Batches(context);
  const machines = await readOwnMachines(context, managed.cluster);
  let check: Promise<void> | undefined;
  const requireRecorded = (): Promise<void> =>
    (check ??= requireRecordedMachines(context, managed));
  const scaling = { context, managed, spec, machines, batches, requireRecorded };
  const fields = inPlaceFields(context, spec);
  let nextTurn: number | undefined;
  try {
    await batches.run(
      machines.filter((machine) => needsUpdate(machine, fields)),
      (machine) => updateMachine(context, machine, fields),
    );
    requireAdopted(machines);
    await scaleDown(scaling);
    nextTurn = await remediate(scaling);
    await replaceFailedAfterEdit(scaling);
    await scaleUp(scaling);
  } finally {
    takeCensus(context, machines);
    if (hasRecovered(machines, spec.replicas)) checkpoint.remediation = undefined;
  }
  const next = finish(context, batches);
  return next && nextTurn ? Math.min(next, nextTurn) : (next ?? nextTurn);
}

async function readOwnMachines(context: SetContext, cluster: Cluster): Promise<Machine[]> {
  const { object, objects } = context;
  const machines = await machinesOwnedBy(objects, object);
  const children = machines.map((machine) => machine.object);
  requireOwnMachines(object, children);
  const hasEnrolled = await enrolImported(context, cluster, children);
  return hasEnrolled ? machinesOwnedBy(objects, object) : machines;
}

export async function deleteSet(context: SetContext): Promise<number | undefined> {
  const { object, objects, checkpoint } = context;
  const later = nextCount(context);
  if (later) return later;

  const batches = new Batches(context);
  const owned = await machinesOwnedBy(objects, object);
  const machines = owned.filter((machine) => isEnrolled(machine.object));
  if (machines.length > 0) await clusterForDeletion(context);
  checkpoint.remediation = undefined;
  const kept: ObjectKey[] = [];
  await batches.run(
    machines.filter((machine) => awaitsDeletion(machine.object, object)),
    async (machine) => {
      const guarded = await objects.protectedInCascade(machine.object);
      kept.push(...guarded);
      if (guarded.length === 0) await objects.delete(keyOf(machine.object), object);
    },
  );
  checkpoint.hindrance = kept.length > 0 ? protectedCondition(kept.slice(0, 5)) : undefined;
  takeCensus(context, machines);
  return finish(context, batches);
}

/** An owner can be told to orphan half way through its deletion, and must then pass that on. */
export function awaitsDeletion(child: StoredObject, owner: StoredObject): boolean {
  return !child.metadata.deletionTimestamp || (isOrphaning(owner) && !isOrphaning(child));
}

/** Throws Blocked if another provider made any of these, or has reported machines in the status. */
export function requireOwnMachines(owner: StoredObject, children: StoredObject[]): void {
  const foreign = children.find((child) => !isEnrolled(child) && !isImported(child));
  const [replicas, joined] = ["replicas", "joinedReplicas"].map((field) =>
    valueAt(owner, `status.${field}`),
  );
  const isReported = children.length === 0 && Boolean(replicas) && joined === undefined;
  if (!foreign && !isReported) return;
  const evidence = foreign
    ? `made its ${describeKey(keyOf(foreign))}`
    : "reports machines in its status";
  const message = `another provider ${evidence}, so Slipway leaves ${owner.kind} ${owner.metadata.name} alone; for machines that Slipway makes, add a ${owner.kind} of another name`;
  throw new Blocked(ANOTHER_PROVIDER, message);
}

/**
 * Each change to a Machine wakes its set, and a count reads them all. So a large set spaces its
 * counts out, which keeps the reads per second level however large it is. An edit is never put off.
 */
function nextCount({ object, checkpoint, clock }: SetContext): number | undefined {
  const { counted, census, obstacle } = checkpoint;
  if (obstacle || counted?.generation !== object.metadata.generation) return undefined;
  if (counted.limit !== object.metadata.annotations?.[MACHINE_LIMIT]) return undefined;
  const size = census?.replicas ?? 0;
  const next = counted.at + size * RECOUNT_DELAY;
  return size > SMALL_SET && next > clock.now() ? next : undefined;
}

function takeCensus({ object, checkpoint }: SetContext, machines: Machine[]): void {
  const isOutdated = OUTDATED in (object.metadata.annotations ?? {});
  checkpoint.counted = undefined;
  checkpoint.census = {
    ...countMachines(machines),
    upToDateReplicas: isOutdated ? 0 : machines.length,
    worst: worstMachine(machines),
  };
}

function finish(context: SetContext, batches: Batches): number | undefined {
  const { object, checkpoint, clock, timing } = context;
  if (batches.isUnfinished) return clock.now();
  const { generation, annotations } = object.metadata;
  checkpoint.counted = { at: clock.now(), generation, limit: annotations?.[MACHINE_LIMIT] };
  // Lifting the protection of an AzureMachine wakes its Machine, but not the set.
  return checkpoint.hindrance ? clock.now() + timing.retryMax : undefined;
}
