import { driftWarnings } from "../render/conditions.ts";
import { qualifiedName, renderData, renderList } from "../render/list.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { loadSelection, nothingFound, type SelectionFlags, type Subject } from "./selection.ts";

export interface GetFlags extends SelectionFlags {
  output?: "json" | "yaml" | "name";
}

export async function get(subject: Subject, flags: GetFlags, terminal: Terminal): Promise<void> {
  const { selection, objects } = await loadSelection(subject);
  const { kind, name } = selection;
  if (flags.output === "json" || flags.output === "yaml") {
    const list = { apiVersion: "v1", kind: "List", items: objects };
    terminal.print([renderData(name === undefined ? list : objects[0], flags.output)]);
  } else if (objects.length === 0) {
    terminal.note(nothingFound(selection));
  } else if (flags.output === "name") {
    terminal.print(objects.map(({ metadata }) => printable(qualifiedName(kind, metadata.name))));
  } else {
    const withNamespace = kind.namespaced && flags.allNamespaces === true;
    terminal.print(renderList(kind, objects, { withNamespace, now: Date.now() }));
    for (const warning of driftWarnings(objects)) terminal.warn(warning);
  }
}
