import type { Column } from "../../model/kind.ts";
import { age } from "../age.ts";
import { respondWithList, respondWithObject, GET_PARAMETERS, LIST_PARAMETERS } from "../listing.ts";
import { selectorsOf } from "../query.ts";
import { listSelected } from "../reads.ts";
import type { Call, Operation, Routes } from "../routes/route.ts";
import { notFound } from "../status.ts";
import { eventKind, type EventContent } from "./event.ts";
import { EVENT_FIELDS, selectEvents } from "./selection.ts";

const list: Operation<Call> = {
  role: "reader",
  parameters: LIST_PARAMETERS,
  async handle(call) {
    const { namespace = "" } = call.params;
    const selectors = selectorsOf(call.query, EVENT_FIELDS);
    return respondWithList(call, await selectEvents(call, namespace, selectors), layout);
  },
};

const get: Operation<Call> = {
  role: "reader",
  parameters: GET_PARAMETERS,
  async handle(call) {
    const { namespace = "", name = "" } = call.params;
    const fields = [{ field: "metadata.name", equal: true, value: name }];
    const selection = await selectEvents(call, namespace, { labels: [], fields });
    const { items } = await listSelected(selection);
    if (!items[0]) throw notFound(eventKind, name);
    return respondWithObject(call, items[0], layout);
  },
};

export const EVENT_ROUTES: Routes<Call> = {
  "/api/v1/events": { GET: list },
  "/api/v1/namespaces/:namespace/events": { GET: list },
  "/api/v1/namespaces/:namespace/events/:name": { GET: get },
};

function layout(now: number): Column<EventContent>[] {
  return [
    {
      name: "Last Seen",
      description: "The time since it last happened.",
      value: ({ lastTimestamp }) => age(lastTimestamp, now),
    },
    { name: "Type", description: "Normal or Warning.", value: ({ type }) => type },
    { name: "Reason", description: "What happened.", value: ({ reason }) => reason },
    {
      name: "Object",
      description: "What it happened to.",
      value: ({ involvedObject: { kind, name } }) => `${kind.toLowerCase()}/${name}`,
    },
    { name: "Message", description: "The details.", value: ({ message }) => message },
    { name: "Count", description: "How often.", priority: 1, value: ({ count }) => count },
    { name: "Name", description: "Its name.", priority: 1, value: ({ metadata }) => metadata.name },
  ];
}
