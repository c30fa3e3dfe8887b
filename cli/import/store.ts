import { isDeepStrictEqual } from "node:util";
import { isImported } from "../../shared/model/annotations.ts";
import { ownersFirst } from "../../shared/model/import/order.ts";
import { asStored } from "../../shared/model/json/json-values.ts";
import { mergePatch, type JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../shared/model/object.ts";
import { ApiError, unlessNotFound } from "../client/transport.ts";
import type { Api } from "./api.ts";
import type { Collisions } from "./collisions.ts";
import { differingFields } from "./differences.ts";
import { idOf } from "./names.ts";
import type { Originals } from "./originals.ts";
import { Obstacles } from "./sides.ts";
import type { Turn } from "./turn.ts";

const REFUSED = [403, 413, 422];
const SLIPWAYS = /^([^/]+\.)?slipway\.dev\//;

/** How many objects were treated each way. */
export type Tally = Record<"created" | "updated" | "removed" | "unchanged", number>;

type Existing = Pick<Collisions, "live" | "kept">;

/** Stores the copies of a cluster that has none. If Slipway refuses one, it removes the others again. */
export async function storeFirstCopies(
  slipway: Api,
  originals: Originals,
  existing: Existing,
): Promise<Tally> {
  const created: StoredObject[] = [];
  try {
    return await writeCopies(originals, existing, async (copy, live) => {
      const stored = await writeCopy(slipway, copy, live);
      if (!live) created.push(stored);
      return stored;
    });
  } catch (error) {
    if (!(error instanceof ApiError && REFUSED.includes(error.code))) throw error;
    for (const object of created.toReversed()) await unlessNotFound(removeCopy(slipway, object));
    throw new Obstacles([error.message]);
  }
}

/** Makes the copies match the source again. `members` are the cluster's own objects in Slipway. */
export async function refreshCopies(
  slipway: Api,
  originals: Originals,
  { members, ...existing }: Existing & { members: readonly StoredObject[] },
  turn: Turn,
): Promise<Tally> {
  await turn.confirm();
  const tally = await writeCopies(originals, existing, (copy, live) =>
    live
      ? turn.attempt(slipway, live, (now) => writeCopy(slipway, copy, now))
      : writeCopy(slipway, copy),
  );
  const wanted = new Set(originals.stored.map(idOf));
  const gone = members.filter((each) => isImported(each) && !wanted.has(idOf(each)));
  for (const object of ownersFirst(gone).toReversed()) {
    await turn.attempt(slipway, object, (now) =>
      removeCopy(slipway, now, now.metadata.resourceVersion),
    );
  }
  return { ...tally, removed: gone.length };
}

async function writeCopies(
  originals: Originals,
  { live, kept }: Existing,
  write: (copy: Manifest, live: StoredObject | undefined) => Promise<StoredObject | undefined>,
): Promise<Tally> {
  const tally: Tally = { created: 0, updated: 0, removed: 0, unchanged: 0 };
  const uids = new Map<string, string>();
  for (const original of originals.stored) {
    const there = live.get(idOf(original));
    const copy = originals.copyOf(original, (uid) => uids.get(uid));
    const stored = copy && !kept.has(idOf(original)) ? await write(copy, there) : there;
    if (!stored) continue;
    uids.set(original.metadata.uid, stored.metadata.uid);
    tally[!there ? "created" : stored === there ? "unchanged" : "updated"] += 1;
  }
  return tally;
}

async function writeCopy(
  slipway: Api,
  { status, ...copy }: Manifest,
  live?: StoredObject,
): Promise<StoredObject> {
  let stored = live ?? (await slipway.write("POST", slipway.collectionOf(copy), copy));
  if (live) {
    const next = refreshed(copy, live);
    if (next) stored = await slipway.write("PUT", slipway.pathOf(copy), next);
  }
  if (
    !status ||
    isDeepStrictEqual(mergePatch(stored["status"], status as JsonObject), stored["status"])
  )
    return stored;
  return slipway.write("PATCH", `${slipway.pathOf(copy)}/status`, { status });
}

/** The copy over the live object, whose marks of Slipway's own stay. Undefined if nothing changes. */
function refreshed(copy: Manifest, live: StoredObject): Manifest | undefined {
  const { resourceVersion, ownerReferences = [] } = live.metadata;
  const marks = (field: "labels" | "annotations"): Record<string, string> => ({
    ...Object.fromEntries(
      Object.entries(live.metadata[field] ?? {}).filter(([key]) => SLIPWAYS.test(key)),
    ),
    ...copy.metadata[field],
  });
  const metadata = {
    ...copy.metadata,
    labels: marks("labels"),
    annotations: marks("annotations"),
    resourceVersion,
  };
  const isSame =
    isDeepStrictEqual(
      asStored([metadata.labels, metadata.annotations, metadata.ownerReferences ?? []]),
      [live.metadata.labels ?? {}, live.metadata.annotations ?? {}, ownerReferences],
    ) && differingFields(copy, live).length === 0;
  return isSame ? undefined : { ...copy, metadata };
}

/** What it stood for is the source's business, so a finalizer from an earlier take-over must not act. */
async function removeCopy(
  slipway: Api,
  object: StoredObject,
  resourceVersion?: string,
): Promise<void> {
  const { uid, finalizers = [] } = object.metadata;
  const path = slipway.pathOf(object);
  await slipway.send("DELETE", path, { preconditions: { uid, resourceVersion } });
  if (finalizers.length > 0)
    await slipway.write("PATCH", path, { metadata: { uid, finalizers: [] } });
}
