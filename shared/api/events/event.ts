import { z } from "zod";
import type { EventRecord } from "../../model/history.ts";
import { apiVersionOf, type Kind } from "../../model/kind.ts";
import type { ObjectKey, Stored } from "../../model/object.ts";

const schema = z
  .object({
    involvedObject: z
      .object({
        apiVersion: z.string().describe("Its group and preferred version."),
        kind: z.string().describe("Its kind."),
        namespace: z.string().describe("Its namespace."),
        name: z.string().describe("Its name."),
        uid: z.string().describe("Its uid."),
      })
      .describe("The object that this happened to."),
    type: z.enum(["Normal", "Warning"]).describe("Whether it needs attention."),
    reason: z.string().describe("What happened, in one word."),
    message: z.string().describe("What happened, for people."),
    count: z.int().describe("How many times it has happened."),
    firstTimestamp: z.string().describe("When it first happened."),
    lastTimestamp: z.string().describe("When it last happened."),
    source: z.object({ component: z.string() }).describe("Who reported it."),
  })
  .describe("Something that happened to an object. Only Slipway writes these.");

export type EventContent = z.infer<typeof schema>;
export type Event = Stored<EventContent>;

/** Not in the table of kinds: an Event is a view of its object's journal, and is never stored. */
export const eventKind: Kind<EventContent> = {
  group: "",
  versions: ["v1"],
  kind: "Event",
  plural: "events",
  shortNames: ["ev"],
  namespaced: true,
  schema,
};

export function eventOf(kind: Kind, { namespace, name }: ObjectKey, record: EventRecord): Event {
  const { id, uid, ...fields } = record;
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata: {
      name: `${name}.${kind.kind.toLowerCase()}.${id}`,
      namespace,
      uid: id,
      generation: 1,
      // Only a repeat changes an event.
      resourceVersion: String(fields.count),
      creationTimestamp: fields.firstTimestamp,
    },
    involvedObject: { apiVersion: apiVersionOf(kind), kind: kind.kind, namespace, name, uid },
    ...fields,
    source: { component: "slipway" },
  };
}

/** An Event's name says which object's journal holds it. The kind is in lower case. */
export function subjectOf(eventName: string): { name: string; kind: string } {
  const parts = eventName.split(".");
  return { name: parts.slice(0, -2).join("."), kind: parts.at(-2) ?? "" };
}
