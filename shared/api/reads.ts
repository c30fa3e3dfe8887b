import type { ControlPlane, Objects } from "../engine/control-plane.ts";
import { apiVersionOf } from "../objects/kind.ts";
import type { StoredObject } from "../objects/object.ts";
import { isNamespace } from "./metadata.ts";
import { notFound } from "./status.ts";
import { inVersion, keyOfTarget, type Collection, type Target } from "./target.ts";

/** The most rows that Table Storage returns at once. */
const MAX_PAGE = 1000;

export interface Paging {
  /** Absent for everything. */
  limit: number | undefined;
  from: string | undefined;
}

export interface ObjectList {
  apiVersion: string;
  kind: string;
  metadata: { continue?: string | undefined };
  items: StoredObject[];
}

export async function getObject(controlPlane: Objects, target: Target): Promise<StoredObject> {
  const object = await controlPlane.get(keyOfTarget(target));
  if (!object) throw notFound(target.kind, target.name);
  return inVersion(target, object);
}

export async function listObjects(
  controlPlane: ControlPlane,
  collection: Collection,
  { limit, from }: Paging,
): Promise<ObjectList> {
  const { kind, version, namespace } = collection;
  const list: ObjectList = {
    apiVersion: apiVersionOf(kind, version),
    kind: `${kind.kind}List`,
    metadata: {},
    items: [],
  };
  if (namespace && !isNamespace(namespace)) return list;

  let next = from;
  do {
    const page = await controlPlane.list({
      group: kind.group,
      kind: kind.kind,
      namespace: namespace || undefined,
      limit: Math.min(limit ?? MAX_PAGE, MAX_PAGE),
      from: next,
    });
    list.items.push(...page.items.map((item) => inVersion(collection, item)));
    next = page.next;
  } while (next !== undefined && limit === undefined);
  return { ...list, metadata: { continue: next } };
}
