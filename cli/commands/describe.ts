import { keyOf } from "../../shared/model/object.ts";
import { driftWarnings } from "../render/conditions.ts";
import { renderDescription } from "../render/description.ts";
import type { Terminal } from "../terminal.ts";
import { loadSelection, nothingFound, type Subject } from "./selection.ts";

export async function describe(subject: Subject, terminal: Terminal): Promise<void> {
  const { client, selection, objects } = await loadSelection(subject);
  const { kind } = selection;
  if (objects.length === 0) terminal.note(nothingFound(selection));
  for (const [index, object] of objects.entries()) {
    const address = { ...keyOf(object), kind };
    const [runs, events] =
      kind.finalizer === undefined && !object.metadata.deletionTimestamp
        ? [[], []]
        : await Promise.all([client.runs(address), client.events(address)]);
    if (index > 0) terminal.print(["", "---"]);
    terminal.print(renderDescription({ kind, object, runs, events }, Date.now()));
  }
  for (const warning of driftWarnings(objects)) terminal.warn(warning);
  const suspension = await client.suspension();
  if (suspension) terminal.warn(`nothing is being reconciled: ${suspension}`);
}
