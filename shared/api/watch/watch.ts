import { apiVersionOf } from "../../model/kind.ts";
import type { StoredObject } from "../../model/object.ts";
import { sleep, SECOND, type Clock } from "../../runtime/clock.ts";
import { listSelected } from "../reads.ts";
import type { Selection } from "../selection.ts";
import { cursorOf, formatCursor, NO_CURSOR, parseCursor } from "./cursor.ts";

/**
 * kubectl has its next watch open by the time that it acts on a change, and does not exit until
 * that one is answered. So this plus a poll is how late `kubectl wait` returns.
 */
const WATCH_DURATION = 2 * SECOND;
/** A poll of a named object reads one row, and a poll of a collection reads all of it. */
const POLL_INTERVAL = { named: SECOND / 4, collection: SECOND };

export interface ObjectEvent {
  type: "ADDED" | "MODIFIED" | "DELETED";
  object: StoredObject;
}

/** An event whose object is not a stored one, so it is never shown as a row of a Table. */
export interface ControlEvent {
  type: "DELETED" | "BOOKMARK" | "ERROR";
  body: object;
}

export interface WatchOptions {
  /** From the client's last list or watch. */
  resourceVersion: string;
  bookmarks: boolean;
}

/** Makes a client list again. */
const EXPIRED: ControlEvent = {
  type: "ERROR",
  body: {
    kind: "Status",
    apiVersion: "v1",
    metadata: {},
    status: "Failure",
    message: "objects have come or gone since this resourceVersion; list them again",
    reason: "Expired",
    code: 410,
  },
};

/**
 * Replays the current state, and ends at the first change, which may predate it, or after 2 s. Clients
 * may take each answer for the whole state, and a served status can change with no write.
 */
export async function watch(
  selection: Selection,
  { resourceVersion, bookmarks }: WatchOptions,
  clock: Clock,
): Promise<(ObjectEvent | ControlEvent)[]> {
  const deadline = clock.now() + WATCH_DURATION;
  const { items: first } = await listSelected(selection);
  const missed = missedSince(resourceVersion, selection, first);
  if (missed?.includes(EXPIRED)) return missed;

  const last = missed ? first : await untilChanged(selection, first, { clock, deadline });
  const cursor = formatCursor(cursorOf(selection, last));
  const bookmark = controlEvent("BOOKMARK", selection, { resourceVersion: cursor });
  const isUpToDate = resourceVersion === formatCursor(cursorOf(selection, first));
  const replayed = selection.skipsReplay && isUpToDate ? [] : first;
  return [
    ...(missed ?? []),
    ...changes([], replayed),
    ...changes(first, last),
    ...(bookmarks ? [bookmark] : []),
  ];
}

/** What a replay alone would not tell the client. Undefined unless the client is known to be behind. */
function missedSince(
  resourceVersion: string,
  selection: Selection,
  current: StoredObject[],
): ControlEvent[] | undefined {
  const { name, namespace } = selection;
  const now = cursorOf(selection, current);
  const seen = parseCursor(resourceVersion);
  if (!seen) {
    // Without bookmarks, a client resumes from the version of the last object that it was sent.
    if (name === undefined || ["", NO_CURSOR, now.versions].includes(resourceVersion))
      return undefined;
    return current.length > 0 ? [] : [EXPIRED];
  }
  if (seen.members === now.members) return seen.versions === now.versions ? undefined : [];
  if (seen.members === "") return [];
  if (name === undefined) return [EXPIRED];

  // Listing again would show a recreated object as a mere update, and `kubectl delete` would wait for ever.
  const { members: uid, versions: lastVersion } = seen;
  const gone = { name, namespace: namespace || undefined, uid, resourceVersion: lastVersion };
  return [controlEvent("DELETED", selection, gone)];
}

async function untilChanged(
  selection: Selection,
  first: StoredObject[],
  { clock, deadline }: { clock: Clock; deadline: number },
): Promise<StoredObject[]> {
  const interval = selection.name === undefined ? POLL_INTERVAL.collection : POLL_INTERVAL.named;
  while (clock.now() < deadline) {
    const pause = Math.min(interval, deadline - clock.now());
    await sleep(clock, pause);
    const { items } = await listSelected(selection);
    if (changes(first, items).length > 0) return items;
  }
  return first;
}

/** By uid, and deletions first, so that a recreated object is never taken for the old one. */
function changes(before: StoredObject[], after: StoredObject[]): ObjectEvent[] {
  const known = new Map(before.map(({ metadata }) => [metadata.uid, metadata.resourceVersion]));
  const remaining = new Set(after.map(({ metadata }) => metadata.uid));
  const gone = before.filter(({ metadata }) => !remaining.has(metadata.uid));
  const changed = after.filter(
    ({ metadata }) => known.get(metadata.uid) !== metadata.resourceVersion,
  );
  return [
    ...gone.map((object): ObjectEvent => ({ type: "DELETED", object })),
    ...changed.map((object): ObjectEvent => {
      return { type: known.has(object.metadata.uid) ? "MODIFIED" : "ADDED", object };
    }),
  ];
}

function controlEvent(
  type: ControlEvent["type"],
  { kind, version }: Selection,
  metadata: object,
): ControlEvent {
  return { type, body: { apiVersion: apiVersionOf(kind, version), kind: kind.kind, metadata } };
}
