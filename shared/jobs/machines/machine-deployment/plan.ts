import { valueAt } from "../../../model/json/json-values.ts";
import { DISABLE_MACHINE_CREATE, type GroupSpec } from "../machine-set/model.ts";
import { numberAt, type DeploymentSpec, type OwnedSet } from "./model.ts";
import { shareReplicas, type EarlierSet } from "./replicas.ts";
import { differences, type SetPlan } from "./sets.ts";

export interface Situation {
  spec: DeploymentSpec;
  /** Oldest first. */
  sets: readonly OwnedSet[];
  /** By set: how many of its Machines are marked to go first. */
  marked: ReadonlyMap<string, number>;
  canJoin(template: GroupSpec["template"]): boolean;
  now: number;
}

export interface DeploymentPlan {
  /** The set that makes Machines comes last, so that it grows only after the others have stopped. */
  sets: SetPlan[];
  /** Earlier sets that are empty. */
  deletions: OwnedSet[];
}

/**
 * New Machines come from the current template. While the deployment is paused, or that template could
 * not join the control plane, they come from the latest set that can, so a replacement is still made.
 */
export function planDeployment(situation: Situation): DeploymentPlan {
  const { spec, sets, marked, now } = situation;
  const staying = sets.filter(({ isDeleting }) => !isDeleting);
  const current = staying.findLast((set) => differences(set, spec, now).length === 0);
  const keepsEarlier = spec.isPaused || !situation.canJoin(spec.template);
  const usable = staying.filter((set) => spec.isPaused || situation.canJoin(set.spec.template));
  const latest = usable.findLast(makesMachines) ?? usable.at(-1);
  const active = (keepsEarlier ? latest : undefined) ?? current;
  if (!active && spec.isPaused) return { sets: [], deletions: [] };

  const earlier = sets.filter((set) => set !== active);
  const wanted = active?.spec.replicas ?? 0;
  const beyond = active ? Math.max(0, replicasOf(active) - wanted) : 0;
  const shares = shareReplicas(
    spec.replicas,
    { wanted, marked: Math.max(0, (marked.get(active?.name ?? "") ?? 0) - beyond) },
    earlier.map((set) => asEarlier(set, marked.get(set.name) ?? 0)),
  );
  const next = Math.max(0, ...sets.map(({ revision }) => revision)) + 1;
  const planOf = (live: OwnedSet | undefined, replicas = 0): SetPlan => ({
    live,
    replicas,
    revision: live?.revision ?? next,
    makesMachines: live === active,
    differences: live ? differences(live, spec, now) : [],
  });
  const empty = earlier.filter((set) => !set.isDeleting && isSettled(set) && !replicasOf(set));
  const deletions = empty.slice(0, Math.max(0, empty.length - spec.historyLimit));
  const kept = earlier.flatMap((set, index) =>
    set.isDeleting || deletions.includes(set) ? [] : planOf(set, shares.earlier[index]),
  );
  return { sets: [...kept, planOf(active, shares.active)], deletions };
}

export function replicasOf({ object }: OwnedSet): number {
  return numberAt(object, "status.replicas");
}

function asEarlier(set: OwnedSet, marked: number): EarlierSet {
  const wanted = set.isDeleting ? 0 : set.spec.replicas;
  return { wanted, actual: replicasOf(set), isSettled: isSettled(set), marked };
}

function makesMachines({ object }: OwnedSet): boolean {
  return !(DISABLE_MACHINE_CREATE in (object.metadata.annotations ?? {}));
}

function isSettled(set: OwnedSet): boolean {
  const hasStopped = !makesMachines(set) && valueAt(set.object, "status.creationDisabled") === true;
  return set.isObserved && (set.isDeleting || hasStopped);
}
