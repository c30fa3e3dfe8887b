import { setTimeout as sleep } from "node:timers/promises";
import { shownObjects } from "../cluster/shown.ts";
import { dataOf, type Format } from "../get/format.ts";
import { watch } from "../get/watch.ts";
import { driftWarnings } from "../render/conditions.ts";
import { qualifiedName, renderData, renderList } from "../render/list.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { loadSelection, nothingFound } from "./selection.ts";
import type { LoadedSelection, SelectionFlags, Subject } from "./selection.ts";

export interface GetFlags extends SelectionFlags, Format {
  watch?: boolean;
}

export async function get(subject: Subject, flags: GetFlags, terminal: Terminal): Promise<void> {
  const loaded = await loadSelection(subject);
  if (!flags.watch) return printSelection(loaded, flags, terminal);
  // A watch has no end of its own, so it ends with its reader, such as `head` or `grep -m1`.
  const readerLeft = new AbortController();
  process.stdout.once("error", () => readerLeft.abort());
  await watch(loaded, { ...flags, sleep, signal: readerLeft.signal }, terminal);
}

export async function printSelection(
  { client, selection, objects }: LoadedSelection,
  format: Format,
  terminal: Terminal,
): Promise<void> {
  const { kind, name, namespace } = selection;
  if (format.output === "json" || format.output === "yaml") {
    const items = objects.map((object) => dataOf(object, format));
    const list = { apiVersion: "v1", kind: "List", items };
    terminal.print([renderData(name === undefined ? list : items[0], format.output)]);
  } else if (objects.length === 0) {
    terminal.note(nothingFound(selection));
  } else if (format.output === "name") {
    terminal.print(objects.map(({ metadata }) => printable(qualifiedName(kind, metadata.name))));
  } else {
    const view = { withNamespace: kind.namespaced && !namespace, now: Date.now() };
    terminal.print(renderList(kind, await shownObjects(client, selection, objects), view));
    for (const warning of driftWarnings(objects)) terminal.warn(warning);
  }
}
