import type { ControlPlane } from "../../engine/control-plane.ts";
import { isCluster } from "../../model/cluster-api/cluster.ts";
import { findKind, type Kind } from "../../model/kind.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import type { Caller } from "./caller.ts";

const PAGE_SIZE = 200;

export interface Write {
  object: StoredObject;
  previous: StoredObject | undefined;
  /** In a plan: what would be written along with it. */
  others?: StoredObject[];
}

/** The object, with whatever its kind takes this caller's write to approve. */
export async function approvedBy(
  caller: Caller,
  kinds: readonly Kind[],
  plane: Pick<ControlPlane, "list">,
  { object, previous, others = [] }: Write,
): Promise<StoredObject> {
  const key = keyOf(object);
  const { namespace } = key;
  const clusters = async (): Promise<StoredObject[]> => {
    const found = others.filter((each) => isCluster(each) && keyOf(each).namespace === namespace);
    const query = { group: "cluster.x-k8s.io", kind: "Cluster", namespace, limit: PAGE_SIZE };
    let from: string | undefined;
    do {
      const page = await plane.list({ ...query, from });
      found.push(...page.items);
      from = page.next;
    } while (from);
    return found;
  };
  const write = { object, previous, isByAdminOfAll: caller.is("admin", ""), clusters };
  return findKind(kinds, key)?.approve?.(write) ?? object;
}
