import type { StoredObject } from "../../model/object.ts";
import { digest } from "../../store/keys.ts";
import type { Selection } from "../selection.ts";

/**
 * What a client has seen of a selection. No history of changes is kept, so this travels as the
 * resourceVersion of a list or a bookmark, and tells the next watch whether anything was missed.
 */
export interface Cursor {
  /** Which objects: empty for none, the uid of a named one, and otherwise a digest of the uids. */
  members: string;
  versions: string;
}

/** Kubernetes' resourceVersion for "no state in particular". */
export const NO_CURSOR = "0";

export const NOTHING_SEEN: Cursor = { members: "", versions: "" };

/** Digests are chained, so a list ends with the same cursor however it is cut into pages. */
export function cursorOf(
  { name }: Selection,
  objects: readonly StoredObject[],
  earlierPages: Cursor = NOTHING_SEEN,
): Cursor {
  const chain = (before: string, value: string): string =>
    name === undefined ? digest(`${before},${value}`).slice(0, 16) : value;
  return objects.reduce(
    ({ members, versions }, { metadata }) => ({
      members: chain(members, metadata.uid),
      versions: chain(versions, metadata.resourceVersion),
    }),
    earlierPages,
  );
}

export function formatCursor({ members, versions }: Cursor): string {
  return `${members}_${versions}`;
}

/** Undefined for any other resourceVersion, such as an object's own. */
export function parseCursor(resourceVersion: string): Cursor | undefined {
  const [, members, versions = ""] = /^([\da-f-]*)_([\da-f]*)$/.exec(resourceVersion) ?? [];
  return members === undefined ? undefined : { members, versions };
}

/** Where a list continues, and what its earlier pages held. A token of an earlier release has only `from`. */
export interface Continuation {
  from: string | undefined;
  seen: Cursor | undefined;
}

export function formatContinuation(from: string, seen: Cursor | undefined): string {
  return seen ? `${formatCursor(seen)}~${from}` : from;
}

export function parseContinuation(token: string | undefined): Continuation {
  if (token === undefined) return { from: undefined, seen: NOTHING_SEEN };
  const [, cursor = "", from] = /^([^~]*)~(.+)$/.exec(token) ?? [];
  const seen = parseCursor(cursor);
  return { from: seen ? from : token, seen };
}
