import { hasWaves } from "../../shared/model/cluster-api/waves.ts";
import { isReconciled } from "../../shared/model/kind.ts";
import { keyOf } from "../../shared/model/object.ts";
import { shownObjects } from "../cluster/shown.ts";
import { topologyObjectFinder } from "../cluster/topology-objects.ts";
import { clusterTreeReader } from "../cluster/tree.ts";
import { driftWarnings } from "../render/conditions.ts";
import { renderDescription } from "../render/description.ts";
import type { Terminal } from "../terminal.ts";
import { nothingFound, type LoadedSelection } from "./selection.ts";

export async function describe(
  loaded: LoadedSelection,
  terminal: Terminal,
  { allMachines = false } = {},
): Promise<void> {
  const { client, selection } = loaded;
  const { kind } = selection;
  const objects = await shownObjects(client, selection, loaded.objects);
  const findTopologyObjects = topologyObjectFinder(client);
  const readTree = clusterTreeReader(client);
  if (objects.length === 0) terminal.note(nothingFound(selection));
  for (const [index, object] of objects.entries()) {
    const address = { ...keyOf(object), kind };
    const [runs, events] =
      !isReconciled(kind, object) && !hasWaves(object) && !object.metadata.deletionTimestamp
        ? [[], []]
        : await Promise.all([client.runs(address), client.events(address)]);
    const made = (await findTopologyObjects(object)).map((found) => found.object);
    const tree = await readTree(object);
    if (index > 0) terminal.print(["", "---"]);
    terminal.print(
      renderDescription({ kind, object, runs, events, made, tree, allMachines }, Date.now()),
    );
  }
  for (const warning of driftWarnings(objects)) terminal.warn(warning);
  const suspension = await client.suspension();
  if (suspension) terminal.warn(`nothing is being reconciled: ${suspension}`);
}
