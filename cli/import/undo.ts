import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import { firstFew } from "../../shared/runtime/first-few.ts";
import { controlledIn } from "./activity.ts";
import { divergenceOf } from "./divergence.ts";
import type { Graph } from "./graph.ts";
import { holdOn } from "./hold.ts";
import { findCopy, readGraph } from "./observe.ts";
import { Originals } from "./originals.ts";
import { Refusal, refuseFor, type Sides } from "./sides.ts";
import { stopSlipway } from "./stop-slipway.ts";
import { resumeSource } from "./stop-source.ts";
import { handBack, holdAndStart } from "./take-over.ts";
import { hasBeenActive, stepOf, Turn } from "./turn.ts";

const LOST_WAY_OUT =
  "the source cannot run it without them; restore them there, or stay with Slipway";
const GOING_WAY_OUT =
  "wait until they have gone. At the source, --take-over releases the finalizers that hold them";
const MACHINES_WAY_OUT =
  "the source would make VMs again, or never know of them. Delete the Machines that Slipway added, " +
  "and delete at the source those that Slipway removed; that touches nothing in Azure while it is paused";
const SPECS_WAY_OUT =
  "the source would put its own specs back. Make the same edits there, which is safe while it is paused, or pass --allow-changes";

/**
 * compare → stop Slipway → wait for it → compare again → restore the source. Resolves with false
 * if there was nothing to undo.
 */
export async function undo(sides: Sides, graph: Graph): Promise<boolean> {
  const { slipway } = sides;
  const { cluster } = graph;
  const copy = await findCopy(sides, cluster);
  if (!copy || (stepOf(copy) === "observed" && !controlledIn(graph).some(holdOn))) return false;
  if (!hasBeenActive(copy)) {
    await handBack(sides, cluster, await Turn.take(slipway, copy, "handing-back"));
    return true;
  }

  // A refusal that can be foreseen does not interrupt Slipway.
  if (stepOf(copy) === "taken-over") await requireSamePicture(sides, cluster);
  const turn = await Turn.take(slipway, copy, "stopping");
  await stopSlipway(sides, cluster, turn);
  try {
    await requireSamePicture(sides, cluster);
  } catch (error) {
    // It would otherwise be left with nobody to run it.
    if (error instanceof Refusal) await holdAndStart(sides, cluster, turn);
    throw error;
  }
  await turn.advance("handing-back");
  await resumeSource(sides, cluster, turn);
  await turn.advance("observed");
  return true;
}

/** Slipway's changes are not written back: that would take deletions at the source, and its webhooks' consent. */
async function requireSamePicture(sides: Sides, cluster: StoredObject): Promise<void> {
  const originals = new Originals(await readGraph(sides.source, keyOf(cluster)));
  const { lost, going, machines, specs } = divergenceOf(
    originals,
    await readGraph(sides.slipway, keyOf(cluster)),
  );
  if (lost.length > 0) throw new Refusal([...firstFew(lost, 5), LOST_WAY_OUT]);
  if (going.length > 0) throw new Refusal([...firstFew(going, 5), GOING_WAY_OUT]);
  refuseFor([
    ...(machines.length > 0 ? [...machines, MACHINES_WAY_OUT] : []),
    ...(specs.length > 0 && !sides.allowsChanges ? [...specs, SPECS_WAY_OUT] : []),
  ]);
}
