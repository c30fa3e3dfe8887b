import { keyOf, type ObjectKey, type StoredObject } from "../../shared/model/object.ts";
import { CliError } from "../errors.ts";
import { findCollisions, isCopyOf } from "./collisions.ts";
import { GraphReader, type Graph } from "./graph.ts";
import { idOf } from "./names.ts";
import { holdOn } from "./hold.ts";
import { notesOn } from "./notes.ts";
import { obstaclesTo } from "./obstacles.ts";
import { Originals } from "./originals.ts";
import { Obstacles, refuseFor, type Sides } from "./sides.ts";
import { refreshCopies, storeFirstCopies, type Tally } from "./store.ts";
import type { Turn } from "./turn.ts";

export interface Observed {
  originals: Originals;
  objects: Tally;
  notes: string[];
}

/** Stores or refreshes the observed copies of a cluster. It writes nothing at the source. */
export async function observe(
  sides: Sides,
  graph: Graph,
  turn: Turn | undefined,
): Promise<Observed> {
  const { slipway } = sides;
  const originals = new Originals(graph);
  const members = turn ? (await readGraph(slipway, keyOf(graph.cluster))).own : [];
  const collisions = await findCollisions(slipway, originals, members);
  const obstacles = [...obstaclesTo(originals, collisions.kept), ...collisions.problems];
  if (obstacles.length > 0) throw new Obstacles(obstacles);
  const isRace = !turn && collisions.live.has(idOf(graph.cluster));
  if (isRace) throw new CliError("another command has begun to import it, so this one stops");
  const objects = turn
    ? await refreshCopies(slipway, originals, { ...collisions, members }, turn)
    : await storeFirstCopies(slipway, originals, collisions);
  return {
    originals,
    objects,
    notes: [...notesOn(originals, sides, collisions.kept), ...collisions.notes],
  };
}

/** The cluster as one side has it now. */
export async function readGraph(api: Sides["source"], key: ObjectKey): Promise<Graph> {
  const graph = await new GraphReader(api).read(key);
  if (graph) return graph;
  throw new CliError(`it has gone from ${api.server}`);
}

/** Slipway's copy of a Cluster, if it has one. Throws if another installation has taken the cluster. */
export async function findCopy(
  { slipway }: Sides,
  original: StoredObject,
): Promise<StoredObject | undefined> {
  const found = await slipway.find(keyOf(original));
  const copy = found && isCopyOf(found, original) ? found : undefined;
  refuseFor(heldByAnother(original, copy?.metadata.uid));
  return copy;
}

export function heldByAnother(original: StoredObject, copyUid: string | undefined): string[] {
  const hold = holdOn(original);
  if (!hold || hold.copy === copyUid) return [];
  return [
    `the Slipway at ${hold.server} has taken it over, under the uid ${hold.copy}; hand it back from there with --undo. If that copy has gone, see docs/moving-in.md#undo`,
  ];
}
