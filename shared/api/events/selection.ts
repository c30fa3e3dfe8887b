import { z } from "zod";
import type { ListPage } from "../../engine/control-plane.ts";
import type { Kind } from "../../model/kind.ts";
import { BadContinuationError } from "../../store/errors.ts";
import { isName, isNamespace } from "../../model/admission/metadata.ts";
import {
  isSelected,
  EMPTY_PAGE,
  OBJECT_FIELDS,
  type Selection,
  type Selectors,
} from "../selection.ts";
import { requiredValue } from "../selectors/fields.ts";
import { kindsInUse } from "../provided-kinds.ts";
import type { Call } from "../routes/route.ts";
import { eventKind, eventOf, subjectOf, type Event } from "./event.ts";

export const EVENT_FIELDS: readonly string[] = [
  ...OBJECT_FIELDS,
  ...["apiVersion", "kind", "namespace", "name", "uid"].map((field) => `involvedObject.${field}`),
  "reason",
  "type",
];

/** A journal holds up to a hundred events. */
const JOURNALS_PER_READ = 50;

/** Where a list continues: at which kind, at which page of its journals, and after which event. */
const position = z.strictObject({
  kind: z.int().min(0),
  from: z.string().optional(),
  after: z.string().optional(),
});
type Position = z.infer<typeof position>;

/** Events are kept beside their objects, so they are listed kind by kind. */
export async function selectEvents(
  call: Call,
  inPath: string,
  selectors: Selectors,
): Promise<Selection> {
  const { controlPlane } = call;
  const given = (field: string): string | undefined => requiredValue(selectors.fields, field);
  const namespace =
    inPath || given("metadata.namespace") || given("involvedObject.namespace") || "";
  const eventName = given("metadata.name");
  const subject = eventName === undefined ? undefined : subjectOf(eventName);
  const objectName = subject?.name ?? given("involvedObject.name");
  const kindName = subject?.kind ?? given("involvedObject.kind")?.toLowerCase();
  const kinds = (await kindsInUse(call)).filter(({ namespaced, kind }) => {
    return namespaced && (kindName === undefined || kindName === kind.toLowerCase());
  });

  async function read(
    kind: Kind,
    from: string | undefined,
  ): Promise<{ events: Event[]; next?: string }> {
    const type = { group: kind.group, kind: kind.kind };
    if (namespace && objectName !== undefined) {
      const key = { ...type, namespace, name: objectName };
      const records = isName(objectName) ? await controlPlane.events(key) : [];
      return { events: records.map((record) => eventOf(kind, key, record)) };
    }
    const query = { ...type, namespace: namespace || undefined, limit: JOURNALS_PER_READ, from };
    const { items, next } = await controlPlane.listEvents(query);
    return { events: items.map(({ key, event }) => eventOf(kind, key, event)), next };
  }

  async function page(limit: number, token: string | undefined): Promise<ListPage> {
    const at = token === undefined ? { kind: 0 } : decode(token);
    const kind = kinds[at.kind];
    if (!kind || (namespace && !isNamespace(namespace))) return EMPTY_PAGE;
    const { events, next } = await read(kind, at.from);
    const due = events
      .filter((event) => isSelected(event, selectors) && sortKeyOf(event) > (at.after ?? ""))
      .toSorted((a, b) => (sortKeyOf(a) < sortKeyOf(b) ? -1 : 1));

    const items = due.slice(0, limit);
    const last = due.length > limit && items.at(-1);
    if (last) return { items, next: encode({ ...at, after: sortKeyOf(last) }) };
    if (next !== undefined) return { items, next: encode({ kind: at.kind, from: next }) };
    return { items, next: kinds[at.kind + 1] && encode({ kind: at.kind + 1 }) };
  }

  return {
    kind: eventKind,
    version: "v1",
    namespace,
    name: namespace ? eventName : undefined,
    page,
  };
}

/** Sorts by object and then by time. A repeated event keeps its key, so no page skips an event. */
function sortKeyOf({
  involvedObject: { namespace, name },
  firstTimestamp,
  metadata,
}: Event): string {
  return [namespace, name, firstTimestamp, metadata.uid].join(" ");
}

function encode(at: Position): string {
  return Buffer.from(JSON.stringify(at)).toString("base64url");
}

function decode(token: string): Position {
  try {
    return position.parse(JSON.parse(Buffer.from(token, "base64url").toString()));
  } catch {
    throw new BadContinuationError();
  }
}
