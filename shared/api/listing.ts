import pLimit from "p-limit";
import { apiVersionOf } from "../model/kind.ts";
import type { StoredObject } from "../model/object.ts";
import { pagingOf, watchOptionsOf } from "./query.ts";
import { listSelected } from "./reads.ts";
import { json } from "./responses.ts";
import type { Call } from "./routes/route.ts";
import type { Selection } from "./selection.ts";
import { tabulator, type Layout, type Tabulate } from "./table.ts";
import {
  cursorOf,
  formatContinuation,
  formatCursor,
  NO_CURSOR,
  parseContinuation,
} from "./watch/cursor.ts";
import { watch, type ObjectEvent, type ControlEvent } from "./watch/watch.ts";

/** A row of a Table may need another object read. */
const CONCURRENCY = 16;

export const GET_PARAMETERS = ["includeObject"];
export const LIST_PARAMETERS = [
  ...GET_PARAMETERS,
  "labelSelector",
  "fieldSelector",
  "limit",
  "continue",
  "watch",
  "allowWatchBookmarks",
];

export async function respondWithObject(
  call: Call,
  object: StoredObject,
  layout: Layout,
): Promise<Response> {
  return json(await objectOrTable(object, tabulator(call, layout)));
}

async function objectOrTable(
  object: StoredObject,
  tabulate: Tabulate | undefined,
): Promise<object> {
  return tabulate?.([object], { resourceVersion: object.metadata.resourceVersion }) ?? object;
}

/** Answers a GET of a collection: a list or a watch, of objects or of Tables. */
export async function respondWithList(
  call: Call,
  selection: Selection,
  layout: Layout,
): Promise<Response> {
  const tabulate = tabulator(call, layout);
  const paging = pagingOf(call.query);
  const watching = watchOptionsOf(call.query);
  if (watching) return eventLines(await watch(selection, watching, call.clock), tabulate);

  const { from, seen } = parseContinuation(paging.from);
  const { items, next } = await listSelected(selection, { ...paging, from });
  const cursor = seen && cursorOf(selection, items, seen);
  // Argo CD watches from the last page's resourceVersion, and refuses to watch from "0".
  const metadata = {
    resourceVersion: cursor && next === undefined ? formatCursor(cursor) : NO_CURSOR,
    continue: next && formatContinuation(next, cursor),
  };
  if (tabulate) return json(await tabulate(items, metadata));
  const { kind, version } = selection;
  return json({
    apiVersion: apiVersionOf(kind, version),
    kind: `${kind.kind}List`,
    metadata,
    items,
  });
}

async function eventLines(
  events: (ObjectEvent | ControlEvent)[],
  tabulate: Tabulate | undefined,
): Promise<Response> {
  const lines = await pLimit(CONCURRENCY).map(events, async (event) => {
    const object = "body" in event ? event.body : await objectOrTable(event.object, tabulate);
    return `${JSON.stringify({ type: event.type, object })}\n`;
  });
  const headers = { "Content-Type": "application/json", "Cache-Control": "no-store" };
  return new Response(lines.join(""), { headers });
}
