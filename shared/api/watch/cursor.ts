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

export function cursorOf({ name }: Selection, objects: readonly StoredObject[]): Cursor {
  const uids = objects.map(({ metadata }) => metadata.uid);
  const versions = objects.map(({ metadata }) => metadata.resourceVersion);
  const summary = (values: string[]): string =>
    name !== undefined || values.length === 0 ? values.join() : digest(values.join()).slice(0, 16);
  return { members: summary(uids), versions: summary(versions) };
}

export function formatCursor({ members, versions }: Cursor): string {
  return `${members}_${versions}`;
}

/** Undefined for any other resourceVersion, such as an object's own. */
export function parseCursor(resourceVersion: string): Cursor | undefined {
  const [, members, versions = ""] = /^([\da-f-]*)_([\da-f]*)$/.exec(resourceVersion) ?? [];
  return members === undefined ? undefined : { members, versions };
}
