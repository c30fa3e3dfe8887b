import { isAso } from "../../shared/model/import/aso.ts";
import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { CliError } from "../errors.ts";
import {
  changedBetween,
  controlledIn,
  unacknowledged,
  unfinishedWork,
  unpausedIn,
} from "./activity.ts";
import type { Graph } from "./graph.ts";
import { holdOn, holdPatch, restorePatch } from "./hold.ts";
import { heldByAnother, readGraph } from "./observe.ts";
import { refuseFor, waitUntilNone, type Sides } from "./sides.ts";
import type { Turn } from "./turn.ts";

/**
 * Pauses the Cluster and each of its objects, waits until their controllers have stopped, and then
 * sets its ASO objects to skip. Resolves with the cluster as it has come to rest.
 */
export async function stopSource(sides: Sides, cluster: StoredObject, turn: Turn): Promise<Graph> {
  let graph = await readSource(sides, cluster, turn);
  const pause = (): Promise<void> =>
    hold(
      sides,
      turn,
      controlledIn(graph).filter((each) => !isAso(each)),
    );
  await pause();
  await waitUntilNone(sides, "the source's controllers did not stop", async () => {
    const earlier = graph;
    graph = await readSource(sides, cluster, turn);
    // A controller that was at work may have made an object since.
    await pause();
    const awaited = sides.areControllersStopped
      ? []
      : [...unacknowledged(graph), ...unfinishedWork(graph)];
    return [...awaited, ...changedBetween(earlier, graph)];
  });
  // CAPZ has saved the policies of its own by now. It would otherwise have saved our "skip".
  await hold(sides, turn, controlledIn(graph).filter(isAso));
  return graph;
}

export async function requirePaused(
  sides: Sides,
  cluster: StoredObject,
  turn: Turn,
): Promise<void> {
  const names = firstFew(unpausedIn(await readSource(sides, cluster, turn)), 3).join(", ");
  if (!names) return;
  throw new CliError(`something at the source lifts the pause of ${names}; stop what applies them`);
}

/**
 * Takes Cluster API's and ASO's finalizers off, and puts back any pause that has been lifted.
 * Controllers add their finalizer before they look at the pause, so some return, and are harmless.
 */
export function releaseFinalizers(sides: Sides, graph: Graph, turn: Turn): Promise<void> {
  // The Cluster last, since one that is being deleted goes with its finalizer.
  return hold(sides, turn, controlledIn(graph).toReversed(), { releasesFinalizers: true });
}

/** Puts back all that a take-over changed. The Cluster's pause holds the rest until the last write. */
export async function resumeSource(sides: Sides, cluster: StoredObject, turn: Turn): Promise<void> {
  const { cluster: now, own, shared } = await readSource(sides, cluster, turn);
  // Whoever deleted it may have thought that it had moved.
  if (now.metadata.deletionTimestamp && holdOn(now)?.copy === turn.holder.copy) {
    throw new CliError(
      "it is being deleted at the source, and so stays paused: the source would delete it in Azure. See docs/moving-in.md",
    );
  }
  for (const object of [...shared, ...own.toReversed()]) {
    await turn.edit(sides.source, object, (live) =>
      holdOn(live)?.copy === turn.holder.copy ? restorePatch(live) : undefined,
    );
  }
}

/** The cluster at the source, fit to be written in this turn. */
export async function readSource(
  { source }: Sides,
  cluster: StoredObject,
  turn: Turn,
): Promise<Graph> {
  const graph = await readGraph(source, keyOf(cluster));
  if (graph.cluster.metadata.uid !== cluster.metadata.uid) {
    throw new CliError("it has been deleted at the source, and made again");
  }
  await turn.confirm();
  return graph;
}

async function hold(
  { source }: Sides,
  turn: Turn,
  objects: StoredObject[],
  options?: { releasesFinalizers: boolean },
): Promise<void> {
  for (const object of objects) {
    await turn.edit(source, object, (live) => {
      // Of two installations that race, the one whose pause reaches the Cluster first wins.
      refuseFor(heldByAnother(live, turn.holder.copy));
      return holdPatch(live, turn.holder, options);
    });
  }
}
