import type { StatusCause } from "../../shared/api/status.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import { parsePath } from "../../shared/model/problem.ts";
import { labelOf, type Draft } from "../apply/drafts.ts";
import { withMarking, type Marking } from "../apply/standalone.ts";
import { CliError, ListedError } from "../errors.ts";
import { InputError } from "../manifests/diagnostic.ts";

/** The manifests as the user wrote them, with the markings that apply would add. */
export function itemsFor(drafts: Draft[], markings: Marking[]): JsonObject[] {
  const byLabel = new Map(markings.map((marking) => [labelOf(marking.address), marking]));
  return drafts.map(({ address, manifest }) => {
    const marking = byLabel.get(labelOf(address));
    return marking ? withMarking(manifest, marking) : manifest;
  });
}

/** A refusal of those items, with each cause under `items[i]` put back at its line. */
export function locateRefusal(drafts: Draft[], message: string, causes: StatusCause[]): CliError {
  const located = causes.flatMap((cause) => {
    const [, index, ...path] = parsePath(cause.field);
    const draft = typeof index === "number" ? drafts[index] : undefined;
    return draft?.entry.place({ path, message: cause.message }) ?? [];
  });
  if (located.length > 0) return new InputError(located);
  if (causes.length < 2) return new CliError(message);
  const lines = causes.map((cause) => cause.message);
  return new ListedError(`${lines.length} objects cannot be planned. Nothing was stored.`, lines);
}
