import { waiting } from "../../../engine/conditions.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { protectedCondition } from "../../../engine/dependents/protection.ts";
import { permittedCluster } from "../../../kube/managed-cluster.ts";
import { DELETION_POLICY, isProtected, withAnnotation } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { isMarkedToGo } from "../machine-set/deletion-order.ts";
import { awaitsDeletion, requireOwnMachines } from "../machine-set/phases.ts";
import { controlPlaneVersion, versionSkew } from "../machine-set/preflight.ts";
import { DEPLOYMENT_NAME } from "../machine/labels.ts";
import { machinesOwnedBy, type MachineSpec } from "../machine/model.ts";
import { labelValueOf } from "../machine/names.ts";
import { requireOwnControlPlane } from "../machine/own-control-plane.ts";
import { isControlledBy } from "../machine/ownership.ts";
import { clusterForDeletion } from "../machine/phase.ts";
import { requireNoProblems } from "../machine/problems.ts";
import { censusOf, describeOutdated } from "./census.ts";
import type { DeploymentContext } from "./checkpoint.ts";
import { readDeployment, readOwnedSet, type DeploymentSpec, type OwnedSet } from "./model.ts";
import { planDeployment } from "./plan.ts";
import { machineDeploymentProblems } from "./problems.ts";
import { sum } from "./replicas.ts";
import { setManifest } from "./sets.ts";

export async function reconcileDeployment(context: DeploymentContext): Promise<number | undefined> {
  const { object, objects, checkpoint, clock, timing } = context;
  const { cluster } = await permittedCluster(context);
  requireNoProblems(machineDeploymentProblems(object));
  if (cluster.metadata.deletionTimestamp) {
    throw new Blocked("Deleting", "its Cluster is being deleted", { severity: "Info" });
  }
  if (!checkpoint.census) await requireOwnControlPlane(objects, cluster);
  const spec = readDeployment(object);
  const version = await controlPlaneVersion(objects, cluster);
  const skewOf = (template: MachineSpec): string | undefined =>
    versionSkew(template, version, object.metadata.annotations);
  const now = clock.now();
  // A set that has reported meanwhile changes the arithmetic, so a conflict starts it over.
  const sets = await retryOnConflict(() => syncSets(context, spec, (each) => !skewOf(each), now));

  const skew = skewOf(spec.template);
  const outdated = describeOutdated(sets, { spec, now, skew });
  if (outdated && !checkpoint.outdated) {
    context.record({ type: "Warning", reason: "MachinesNotReplaced", message: outdated });
  }
  checkpoint.outdated = outdated;
  checkpoint.census = censusOf(sets, spec, now);
  const isUnstarted = spec.isPaused && sets.length === 0 && spec.replicas > 0;
  checkpoint.hindrance = isUnstarted ? waiting("Paused", "spec.paused is set") : undefined;
  if (spec.rolloutAfter !== undefined && spec.rolloutAfter > now) {
    return Math.min(spec.rolloutAfter, skew ? now + timing.resync : Infinity);
  }
  // Nothing wakes the deployment when the control plane's version changes.
  return skew ? now + timing.resync : undefined;
}

export async function deleteDeployment(context: DeploymentContext): Promise<undefined> {
  const { object, objects, checkpoint, clock } = context;
  const sets = (await readSets(context)).filter((set) => isEnrolled(set.object));
  if (sets.length > 0) await clusterForDeletion(context);
  const kept = sets.map((set) => set.object).filter(isProtected);
  for (const set of kept.length > 0 ? [] : sets) {
    if (!awaitsDeletion(set.object, object)) continue;
    await context.saveCheckpoint();
    await objects.delete(keyOf(set.object), object);
  }
  checkpoint.hindrance = kept.length > 0 ? protectedCondition(kept.map(keyOf)) : undefined;
  checkpoint.census = censusOf(sets, readDeployment(object), clock.now());
  checkpoint.isEmpty = sets.length === 0;
  return undefined;
}

/** Returns the sets as they are afterwards. */
async function syncSets(
  context: DeploymentContext,
  spec: DeploymentSpec,
  canJoin: (template: MachineSpec) => boolean,
  now: number,
): Promise<OwnedSet[]> {
  const { object, objects } = context;
  const sets = await readSets(context);
  const children = sets.length > 0 ? sets.map((set) => set.object) : await readStrays(context);
  requireOwnMachines(object, children);
  const marked = await countMarked(context, spec, sets);
  const plan = planDeployment({ spec, sets, marked, canJoin, now });

  const after = sets.filter(({ isDeleting }) => isDeleting);
  for (const each of plan.sets) {
    await context.saveCheckpoint();
    after.push(
      readOwnedSet(await objects.apply(setManifest(object, spec, each), each.live?.object)),
    );
  }
  for (const set of plan.deletions) {
    await context.saveCheckpoint();
    await objects.delete(keyOf(set.object), withAnnotation(object, DELETION_POLICY, "delete"));
  }
  return after;
}

async function readSets({ object, objects }: DeploymentContext): Promise<OwnedSet[]> {
  const sets: OwnedSet[] = [];
  for await (const other of objects.referrers(keyOf(object))) {
    if (other.kind === "MachineSet" && isControlledBy(other, object))
      sets.push(readOwnedSet(other));
  }
  return sets.toSorted((a, b) => a.revision - b.revision || a.name.localeCompare(b.name));
}

/** Another provider's sets and Machines of this deployment. An export may have lost their owners. */
async function readStrays({ object, objects }: DeploymentContext): Promise<StoredObject[]> {
  const { group, namespace, name } = keyOf(object);
  const found: StoredObject[] = [];
  for (const kind of ["MachineSet", "Machine"]) {
    for await (const other of objects.list?.({ group, kind, namespace }) ?? []) {
      const isLabelled = other.metadata.labels?.[DEPLOYMENT_NAME] === labelValueOf(name);
      const isOfCluster = clusterNameOf(other) === clusterNameOf(object);
      if (isLabelled && isOfCluster && !isEnrolled(other)) found.push(other);
    }
  }
  return found;
}

/** The autoscaler marks the Machine that it means, so the right set must be the one that shrinks. */
async function countMarked(
  { objects }: DeploymentContext,
  { replicas }: DeploymentSpec,
  sets: OwnedSet[],
): Promise<Map<string, number>> {
  const shrinks = sets.length > 1 && sum(sets.map(({ spec }) => spec.replicas)) > replicas;
  const counts = (shrinks ? sets : []).map(async ({ name, object }) => {
    const machines = await machinesOwnedBy(objects, object);
    return [name, machines.filter(isMarkedToGo).length] as const;
  });
  return new Map(await Promise.all(counts));
}
