import type { StatusCause } from "../../shared/api/status.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { parsePath } from "../../shared/model/problem.ts";
import { labelOf, type Draft } from "../apply/drafts.ts";
import { FIELD } from "../apply/place-warning.ts";
import { withStandalone, type StandaloneEdit } from "../apply/standalone.ts";
import { CliError, ListedError } from "../errors.ts";
import { InputError, type Diagnostic } from "../manifests/diagnostic.ts";

/** The manifests as the user wrote them, with apply's changes to the standalone annotation. */
export function itemsFor(drafts: Draft[], edits: StandaloneEdit[]): JsonObject[] {
  const byLabel = new Map(edits.map((edit) => [labelOf(edit.address), edit]));
  return drafts.map((draft) => withStandalone(draft.manifest, byLabel.get(labelOf(draft.address))));
}

/** The error for a refused plan, with each cause under `items[i]` mapped to its file and line. */
export function locateRefusal(drafts: Draft[], message: string, causes: StatusCause[]): CliError {
  const located = causes.flatMap((cause) => {
    const [, index, ...path] = parsePath(cause.field);
    const draft = typeof index === "number" ? drafts[index] : undefined;
    return draft?.entry.place({ path, message: cause.message }) ?? [];
  });
  if (located.length > 0) return new InputError(located);
  const inFields = causes.map((cause) => locateFields(drafts, cause.message));
  if (causes.length > 0 && inFields.every((each) => each.length > 0))
    return new InputError(inFields.flat());
  if (causes.length < 2) return new CliError(message);
  const lines = causes.map((cause) => cause.message);
  return new ListedError(`${lines.length} objects cannot be planned. Nothing was stored.`, lines);
}

/**
 * The places of a machine object's refused fields, which the server lists in one message. A field
 * of a template comes after that template's name. Empty unless every field has a place.
 */
function locateFields(drafts: Draft[], message: string): Diagnostic[] {
  const [, subject, rest = ""] = /^(\S+ \S+) cannot be planned: (.*)$/s.exec(message) ?? [];
  const texts = rest.split(/; (?=(?:\w+Template \S+: )?spec\.\S+: )/);
  const places = texts.flatMap((quoted) => {
    const [, label = subject, text = ""] = /^(?:(\w+Template \S+): )?(.*)$/s.exec(quoted) ?? [];
    const draft = drafts.find(({ address }) => labelOf(address) === label);
    const [field] = FIELD.exec(text) ?? [];
    if (!draft || !field || !("fields" in draft.address.kind)) return [];
    return draft.entry.place({ path: parsePath(field), message: text.replace(`${field}: `, "") });
  });
  return places.length === texts.length ? places : [];
}

/** Names the first resource that would keep a network from becoming ready, if there is any. */
export function describeBlocker({ resources }: Plan): string | undefined {
  const found = resources.find(({ blocks }) => blocks);
  return found && `${found.object} would not become ready: ${found.name}: ${found.reason}`;
}

/** The same for the first thing that would keep a machine from being made. */
export function describeMachineBlocker({ blockers: [first] = [] }: Plan): string | undefined {
  return first && `${first.object} would not become ready: ${first.message}`;
}
