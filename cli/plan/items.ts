import type { StatusCause } from "../../shared/api/status.ts";
import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { Plan } from "../../shared/model/preview.ts";
import { parsePath } from "../../shared/model/problem.ts";
import { labelOf, type Draft } from "../apply/drafts.ts";
import { withStandalone, type StandaloneEdit } from "../apply/standalone.ts";
import { CliError, ListedError } from "../errors.ts";
import { InputError } from "../manifests/diagnostic.ts";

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
  if (causes.length < 2) return new CliError(message);
  const lines = causes.map((cause) => cause.message);
  return new ListedError(`${lines.length} objects cannot be planned. Nothing was stored.`, lines);
}

/** Names the first resource that would keep a network from becoming ready, if there is any. */
export function describeBlocker({ resources }: Plan): string | undefined {
  const found = resources.find(({ blocks }) => blocks);
  return found && `${found.object} would not become ready: ${found.name}: ${found.reason}`;
}
