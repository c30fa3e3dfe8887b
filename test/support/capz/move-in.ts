import { OBSERVE_ONLY, withAnnotation } from "../../../shared/model/annotations.ts";
import { isCluster, type Cluster } from "../../../shared/model/cluster-api/cluster.ts";
import { copyOf, isObservedKind } from "../../../shared/model/import/copy.ts";
import { PROGRESS } from "../../../shared/model/import/marks.ts";
import { ownersFirst } from "../../../shared/model/import/order.ts";
import type { SourceCluster } from "../../../shared/model/import/rules.ts";
import type { Manifest, StoredObject } from "../../../shared/model/object.ts";
import { collectionOf, pathOf } from "../api-client.ts";
import type { World } from "../world.ts";

// Slipway's side of `slipway import`, for tests that have no management cluster.

export function sourceOf(objects: readonly StoredObject[]): SourceCluster {
  return { cluster: objects.find(isCluster) as Cluster, objects };
}

/** Stores the observe-only copies of one cluster's objects, and returns them. */
export async function storeCopies(world: World, objects: readonly StoredObject[]) {
  const source = sourceOf(objects);
  const uids = new Map<string, string>();
  const copies: Manifest[] = [];
  for (const original of ownersFirst(objects)) {
    if (original.apiVersion.includes(".azure.com/")) continue;
    const copied = copyOf(original, source, (uid) => uids.get(uid));
    if (!copied) continue;
    const { status, ...copy } = copied;
    // As in the command, what another cluster has brought is used as it is.
    if (!(await world.api.get(copy))) await write(world, "POST", collectionOf(copy), copy);
    if (status) await write(world, "PATCH", `${pathOf(copy)}/status`, { status });
    uids.set(original.metadata.uid, (await world.api.get(copy)).metadata.uid);
    copies.push(copy);
  }
  return copies;
}

/** What Slipway would do once the copies are active. */
export function planTakeOver(world: World, copies: Manifest[]) {
  return world.api.plan(...copies.map(withoutMark));
}

/** Lifts observe-only, the Cluster's last. */
export async function takeOver(world: World, copies: Manifest[]) {
  const marked = copies.filter(isObservedKind);
  for (const part of marked.filter((each) => !isCluster(each)))
    await world.api.annotate(part, { [OBSERVE_ONLY]: null });
  const progress = JSON.stringify({ version: 1, step: "taken-over", turn: 1 });
  for (const cluster of marked.filter(isCluster))
    await world.api.annotate(cluster, { [OBSERVE_ONLY]: null, [PROGRESS]: progress });
}

function withoutMark(copy: Manifest): Manifest {
  return isObservedKind(copy) ? withAnnotation(copy, OBSERVE_ONLY, "false") : copy;
}

/** It leaves no record of an apply, and the command's name as the owner of the fields. */
async function write(world: World, method: string, path: string, sent: object) {
  const reply = await world.api.request(method, `${path}?fieldManager=slipway-import`, sent);
  if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.body.message}`);
}
