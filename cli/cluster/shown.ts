import { kinds } from "../../shared/kinds.ts";
import { asShown, type Lookup } from "../../shared/model/cluster-api/shown.ts";
import type { Condition } from "../../shared/model/condition.ts";
import { findKind } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import { pauseOf } from "../../shared/model/pause.ts";
import type { Client, Collection } from "../client/client.ts";
import { unlessNotFound } from "../client/transport.ts";

type Reader = Pick<Client, "find" | "list">;

/** `asShown`, through the API. For many objects, one list of a kind stands in for a read of each. */
export function shownObjects(
  client: Reader,
  { kind, namespace }: Collection,
  objects: StoredObject[],
): Promise<StoredObject[]> {
  const lists = new Map<string, Promise<Map<string, StoredObject>>>();
  const index = async (collection: Collection): Promise<Map<string, StoredObject>> => {
    const all = (await unlessNotFound(client.list(collection))) ?? [];
    return new Map(all.map((object) => [describeKey(keyOf(object)), object]));
  };
  const lookUp: Lookup = async (key) => {
    const other = findKind(kinds, key);
    if (!other) return undefined;
    if (objects.length === 1) return client.find({ ...key, kind: other });
    const name = `${key.kind}.${key.group}`;
    const list = lists.get(name) ?? index({ kind: other, namespace });
    lists.set(name, list);
    return (await list).get(describeKey(key));
  };
  return asShown(kind, objects, lookUp);
}

/** The object's own pause, or its Cluster's. */
export async function pauseOn(
  client: Reader,
  collection: Collection,
  object: StoredObject,
): Promise<Condition | undefined> {
  const [shown = object] = await shownObjects(client, collection, [object]);
  return pauseOf(shown);
}
