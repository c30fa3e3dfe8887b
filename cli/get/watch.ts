import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { isNotFound, isTransient } from "../client/transport.ts";
import { shownObjects } from "../cluster/shown.ts";
import { fetchSelected, nothingFound, type LoadedSelection } from "../commands/selection.ts";
import { messageOf } from "../errors.ts";
import { listCells, qualifiedName, renderData } from "../render/list.ts";
import { GrowingTable, printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { dataOf, type Format } from "./format.ts";

/**
 * The server's own watch lasts this long, and sends every object again each time. One list in its
 * place tells as much, and keeps no function running in between.
 */
const INTERVAL = 2 * SECOND;
/** Each list reads every row, so a longer one comes less often. */
const OBJECTS_PER_SECOND = 50;
const LONGEST_WAIT = 30 * SECOND;

export interface WatchOptions extends Format {
  sleep(duration: number): Promise<unknown>;
  signal: AbortSignal;
}

/** Prints the objects, and then each that comes, changes or goes. It outlasts a server's restart. */
export async function watch(
  loaded: LoadedSelection,
  options: WatchOptions,
  terminal: Terminal,
): Promise<void> {
  const { client, selection } = loaded;
  const printChanges = (options.output ? dataPrinter : rowPrinter)(loaded, options, terminal);
  let known = loaded.objects;
  if (known.length === 0) terminal.note(nothingFound(selection));
  await printChanges(known);

  for (let failures = 0; ;) {
    const interval = Math.max(INTERVAL, (known.length / OBJECTS_PER_SECOND) * SECOND);
    await options.sleep(Math.min(interval * 2 ** failures, LONGEST_WAIT));
    if (options.signal.aborted) return;
    try {
      const objects = await fetchSelected(client, selection).catch((error: unknown) => {
        if (isNotFound(error)) return [];
        throw error;
      });
      const uids = new Set(objects.map(({ metadata }) => metadata.uid));
      const fate = selection.selector ? "has gone, or no longer has those labels" : "has gone";
      for (const gone of known.filter(({ metadata }) => !uids.has(metadata.uid))) {
        const line = `${describeKey(keyOf(gone))} ${fate}`;
        if (options.output) terminal.note(line);
        else terminal.print([printable(line)]);
      }
      known = objects;
      await printChanges(objects);
      if (failures > 0) terminal.note("The server answers again.");
      failures = 0;
    } catch (error) {
      if (!isTransient(error)) throw error;
      if (failures === 0) terminal.warn(`${messageOf(error)} Still watching.`);
      failures += 1;
    }
  }
}

type Printer = (objects: StoredObject[]) => Promise<void>;

/** A row is printed again only if a cell other than its age has changed. */
function rowPrinter(
  { client, selection }: LoadedSelection,
  _: Format,
  terminal: Terminal,
): Printer {
  const { kind, namespace } = selection;
  const table = new GrowingTable();
  let printed = new Set<string>();
  let lastTitles = "";
  return async (objects) => {
    if (objects.length === 0) return;
    const view = { withNamespace: kind.namespaced && !namespace, now: Date.now() };
    const shown = await shownObjects(client, selection, objects);
    const [titles = [], ...rows] = listCells(kind, shown, view);
    const states = rows.map((row, at) => [objects[at]?.metadata.uid, ...row.slice(0, -1)].join());
    const changed = rows.filter((_row, at) => !printed.has(states[at] ?? ""));
    terminal.print(table.add(titles.join() === lastTitles ? changed : [titles, ...changed]));
    printed = new Set(states);
    lastTitles = titles.join();
  };
}

function dataPrinter({ selection }: LoadedSelection, format: Format, terminal: Terminal): Printer {
  const versionOf = ({ metadata }: StoredObject): string =>
    `${metadata.uid} ${metadata.resourceVersion}`;
  let printed = new Set<string>();
  return async (objects) => {
    for (const object of objects.filter((each) => !printed.has(versionOf(each)))) {
      const data = dataOf(object, format);
      if (format.output === "json") terminal.print([renderData(data, "json")]);
      else if (format.output === "yaml") terminal.print(["---", renderData(data, "yaml")]);
      else terminal.print([printable(qualifiedName(selection.kind, object.metadata.name))]);
    }
    printed = new Set(objects.map(versionOf));
  };
}
