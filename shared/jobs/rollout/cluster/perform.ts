import { KubeError, type KubeClient } from "../../../kube/client.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { Rollout } from "../schema.ts";
import { collectionOf, type Move, type ReplicaSet } from "./objects.ts";
import type { Scene } from "./scene.ts";

/** Makes one write, and returns the scene as it then is. */
export async function perform(
  client: KubeClient,
  rollout: Rollout,
  scene: Scene,
  move: Move,
): Promise<Scene> {
  if (move.verb === "setWeight") {
    const written = await move.object.setWeight(move.weight);
    if (!written.hasWeight(move.weight)) {
      const advice = "something in the cluster undoes the write, such as a webhook or Argo CD";
      throw new KubeError("WeightsNotKept", `"${move.summary}" was not read back; ${advice}`);
    }
    const splits = scene.splits.map((split) => (split === move.object ? written : split));
    return { ...scene, splits };
  }

  const collection = collectionOf(rollout, move.plural);
  if (move.verb === "create") {
    const made = await client.create<ReplicaSet>(collection, move.object);
    return { ...scene, replicaSets: [...scene.replicaSets, made] };
  }
  if (move.verb === "delete") {
    await client.delete(collection, move.object);
    return { ...scene, replicaSets: scene.replicaSets.filter((set) => set !== move.object) };
  }

  const written = await client.patch<StoredObject>(collection, move.object, move.patch);
  const fresh = <T>(object: T): T => (object === move.object ? (written as T) : object);
  return {
    ...scene,
    replicaSets: scene.replicaSets.map(fresh),
    stableService: fresh(scene.stableService),
    canaryService: fresh(scene.canaryService),
  };
}
