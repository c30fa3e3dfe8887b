import type { ListPage, Objects } from "../engine/control-plane.ts";
import type { StoredObject } from "../model/object.ts";
import type { Selection } from "./selection.ts";
import { notFound } from "./status.ts";
import { inVersion, keyOfTarget, type Target } from "./target.ts";

/** The most rows that Table Storage returns at once. */
const MAX_PAGE = 1000;
/** A selector that matches little gets a short page, rather than a scan of everything. */
const MAX_READS_PER_PAGE = 25;

export interface Paging {
  /** Absent for everything. */
  limit?: number | undefined;
  from?: string | undefined;
}

export async function getObject(controlPlane: Objects, target: Target): Promise<StoredObject> {
  return inVersion(target, await getStored(controlPlane, target));
}

/** In the version that it is stored in, which is what a write starts from. */
export async function getStored(controlPlane: Objects, target: Target): Promise<StoredObject> {
  const object = await controlPlane.get(keyOfTarget(target));
  if (!object) throw notFound(target.kind, target.name);
  return object;
}

export async function listSelected(
  selection: Selection,
  { limit = Infinity, from }: Paging = {},
): Promise<ListPage> {
  const maxReads = limit === Infinity ? Infinity : MAX_READS_PER_PAGE;
  const items: StoredObject[] = [];
  let next = from;
  for (let reads = 0; reads < maxReads && items.length < limit; reads += 1) {
    // The store can continue only from the end of a page, so no page may hold more than fits.
    const page = await selection.page(Math.min(limit - items.length, MAX_PAGE), next);
    items.push(...page.items);
    next = page.next;
    if (next === undefined) break;
  }
  return { items, next };
}
