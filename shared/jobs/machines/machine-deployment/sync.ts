import { Blocked } from "../../../engine/blocked.ts";
import { protectedCondition } from "../../../engine/dependents/protection.ts";
import { KubeError } from "../../../kube/client.ts";
import type { ManagedCluster } from "../../../kube/managed-cluster.ts";
import { DELETION_POLICY, withAnnotation } from "../../../model/annotations.ts";
import { keyOf, type ObjectKey } from "../../../model/object.ts";
import { Batches } from "../machine-set/batches.ts";
import { isKept } from "../machine-set/deletion-order.ts";
import { listNodes } from "../machine-set/nodes.ts";
import { requireOwnMachines } from "../machine-set/phases.ts";
import { enrolImported, requireAdopted } from "../machine/adoption.ts";
import { disagreesWithNodes } from "../machine/disagreement.ts";
import type { Machine } from "../machine/model.ts";
import { retrying, type State } from "../../../engine/state.ts";
import { requireRecordedMachines } from "../unrecorded/gate.ts";
import type { DeploymentContext } from "./checkpoint.ts";
import { readOwnedSet, type OwnedSet } from "./model.ts";
import { activeSet, planDeployment, type DeploymentPlan, type Situation } from "./plan.ts";
import { readMachines, readSets, readStrays } from "./read.ts";
import { setManifest } from "./sets.ts";

export interface Synced {
  /** As they are afterwards. */
  sets: OwnedSet[];
  /** By set. Empty if all are in the active set, and that is up to date. */
  machines: Situation["machines"];
  /** Why Machines that should go cannot. */
  trouble?: State | undefined;
}

/** Deletes the Machines that are due to go, and brings the sets into line with the plan. */
export async function syncSets(
  context: DeploymentContext,
  managed: ManagedCluster,
  given: Omit<Situation, "sets" | "machines">,
): Promise<Synced> {
  const { object, objects } = context;
  const sets = await readOwnSets(context, managed);
  const active = activeSet({ ...given, sets });
  const current = activeSet({ ...given, sets, canJoin: () => true });
  const machines = await readMachines(
    objects,
    sets.filter((set) => set !== active),
  );
  // A deployment at rest leaves its Machines to its set, however many they are.
  const hasOld = active !== current || [...machines.values()].flat().length > 0;
  if (!hasOld) machines.clear();
  for (const entry of await readMachines(objects, active && hasOld ? [active] : []))
    machines.set(...entry);

  requireAdopted([...machines.values()].flat());
  const situation = { ...given, sets, machines };
  const { plan, trouble } = await checkedPlan(context, managed, situation);
  // The deployment's own deletion policy is for when it is deleted, not for when it rolls.
  const owner = withAnnotation(object, DELETION_POLICY, "delete");
  const batches = new Batches(context);
  await batches.run(plan.removals, async (machine) => {
    await objects.delete(keyOf(machine.object), owner);
    machine.isDeleting = true;
  });
  // The plan's counts take all its removals as done.
  if (batches.isUnfinished) return { sets, machines, trouble };

  const after = sets.filter(({ isDeleting }) => isDeleting);
  for (const each of plan.sets) {
    await context.saveCheckpoint();
    const manifest = setManifest(object, given.spec, each);
    after.push(readOwnedSet(await objects.apply(manifest, each.live?.object)));
  }
  for (const set of plan.deletions) {
    await context.saveCheckpoint();
    await objects.delete(keyOf(set.object), owner);
  }
  return { sets: after, machines, trouble };
}

async function readOwnSets(
  context: DeploymentContext,
  { cluster }: ManagedCluster,
): Promise<OwnedSet[]> {
  const { object, objects } = context;
  const sets = await readSets(objects, object);
  const children = sets.map((set) => set.object);
  requireOwnMachines(object, sets.length > 0 ? children : await readStrays(objects, object));
  return (await enrolImported(context, cluster, children)) ? readSets(objects, object) : sets;
}

/** Removes nothing unless the cluster's Nodes have just been seen, and all belong to Machines. */
async function checkedPlan(
  context: DeploymentContext,
  managed: ManagedCluster,
  situation: Situation,
): Promise<{ plan: DeploymentPlan; trouble?: State | undefined }> {
  const { spec, isHeld, machines } = situation;
  const all = [...machines.values()].flat();
  const forecast = planDeployment(situation);
  const isRolling = all.length > 0 && !(isHeld || spec.isPaused || spec.isOnDelete);
  if (!isRolling && forecast.removals.length === 0) return { plan: forecast };
  try {
    const nodes = await listNodes(context, managed.cluster);
    const stale = all.filter((machine) => disagreesWithNodes(machine, nodes));
    await Promise.all(stale.map(({ object }) => context.objects.wake(keyOf(object))));
    const checked = await sparingProtected(context, { ...situation, nodes });
    if (checked.plan.removals.length > 0) await requireRecordedMachines(context, managed);
    return checked;
  } catch (error) {
    if (!(error instanceof Blocked || error instanceof KubeError)) throw error;
    const plan = planDeployment({ ...situation, kept: new Set(all.map(({ name }) => name)) });
    return { plan, trouble: retrying(error.reason, error.message) };
  }
}

/** A Machine is also protected through its AzureMachine, which is read only once it is due to go. */
async function sparingProtected(
  { objects }: DeploymentContext,
  situation: Situation,
): Promise<{ plan: DeploymentPlan; trouble?: State | undefined }> {
  const kept = new Set<string>();
  const guarded: ObjectKey[] = [];
  const check = async (machine: Machine): Promise<void> => {
    const keys = await objects.protectedInCascade(machine.object);
    guarded.push(...keys);
    if (keys.length > 0) kept.add(machine.name);
  };
  for (;;) {
    const known = kept.size;
    const plan = planDeployment({ ...situation, kept });
    await Promise.all(plan.removals.map(check));
    if (kept.size > known) continue;
    const old = plan.sets
      .filter(({ makesMachines }) => !makesMachines)
      .flatMap(({ live }) => situation.machines.get(live?.name ?? "") ?? []);
    const isStuck = old.every((machine) => kept.has(machine.name) || isKept(machine));
    await Promise.all((isStuck ? old.filter(isKept) : []).map(check));
    const isBlocked = isStuck && guarded.length > 0;
    return { plan, trouble: isBlocked ? protectedCondition(guarded.slice(0, 5)) : undefined };
  }
}
