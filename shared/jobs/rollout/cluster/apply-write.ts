import { KubeError, type KubeClient } from "../../../kube/client.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { Rollout } from "../schema.ts";
import { collectionOf, type Write, type ReplicaSet } from "./objects.ts";
import type { ClusterSnapshot } from "./snapshot.ts";

/** Makes one write. Returns how to add its result to the snapshot, which may change meanwhile. */
export async function applyWrite(
  client: KubeClient,
  rollout: Rollout,
  write: Write,
): Promise<(snapshot: ClusterSnapshot) => ClusterSnapshot> {
  if (write.verb === "setWeight") {
    const written = await write.object.setWeight(write.weight);
    if (!written.hasWeight(write.weight)) {
      const advice = "something in the cluster undoes the write, such as a webhook or Argo CD";
      throw new KubeError("WeightsNotKept", `"${write.summary}" was not read back; ${advice}`);
    }
    return (snapshot) => ({
      ...snapshot,
      splits: snapshot.splits.map((split) => (split === write.object ? written : split)),
    });
  }

  const collection = collectionOf(rollout, write.plural);
  if (write.verb === "create") {
    const made = await client.create<ReplicaSet>(collection, write.object);
    return (snapshot) => ({ ...snapshot, replicaSets: [...snapshot.replicaSets, made] });
  }
  if (write.verb === "delete") {
    await client.delete(collection, write.object);
    return (snapshot) => ({
      ...snapshot,
      replicaSets: snapshot.replicaSets.filter((set) => set !== write.object),
    });
  }

  const written = await client.patch<StoredObject>(collection, write.object, write.patch);
  const fresh = <T>(object: T): T => (object === write.object ? (written as T) : object);
  return (snapshot) => ({
    ...snapshot,
    replicaSets: snapshot.replicaSets.map(fresh),
    stableService: fresh(snapshot.stableService),
    canaryService: fresh(snapshot.canaryService),
  });
}
