import { OBSERVE_ONLY } from "../../shared/model/annotations.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { isObservedKind } from "../../shared/model/import/copy.ts";
import { unsettled } from "../../shared/model/import/findings.ts";
import { keyOf, type StoredObject } from "../../shared/model/object.ts";
import { CliError } from "../errors.ts";
import { unfinishedWork } from "./activity.ts";
import { approveIdentities } from "./approvals.ts";
import { missingRights, objectionsTo, planOnceActive } from "./checks.ts";
import type { Graph } from "./graph.ts";
import { findCopy, observe, readGraph } from "./observe.ts";
import type { Originals } from "./originals.ts";
import type { ClusterReport } from "./report.ts";
import { Refusal, refuseFor, type Sides } from "./sides.ts";
import {
  readSource,
  releaseFinalizers,
  requirePaused,
  resumeSource,
  stopSource,
} from "./stop-source.ts";
import { stopSlipway } from "./stop-slipway.ts";
import { hasBeenActive, stepOf, Turn } from "./turn.ts";

/**
 * check → pause the source → wait for it → ASO to skip → refresh and check again → release
 * finalizers → start Slipway. Each step can be repeated, so a second run ends what a first began.
 */
export async function takeOver(sides: Sides, graph: Graph, report: ClusterReport): Promise<void> {
  const { slipway } = sides;
  const { cluster } = graph;
  const earlier = await findCopy(sides, cluster);
  if (earlier && hasBeenActive(earlier)) return keepTakenOver(sides, cluster, earlier);

  // A source that has been paused cannot settle, so one that is resumed is judged only at rest.
  if (!earlier || stepOf(earlier) === "observed") {
    const { originals, ...stored } = await observe(
      sides,
      graph,
      earlier && Turn.follow(slipway, earlier),
    );
    Object.assign(report, stored);
    refuseFor(unfinishedWork(graph).map(atSource));
    await check(sides, originals, report);
  }
  const copy = await findCopy(sides, cluster);
  if (!copy || hasBeenActive(copy))
    throw new CliError("another command has begun to move it, so this one stops");
  const turn = await Turn.take(slipway, copy, "taking-over");
  try {
    sides.progress("pausing it at the source");
    const stopped = await stopSource(sides, cluster, turn);
    const { originals, ...stored } = await observe(sides, stopped, turn);
    Object.assign(report, { ...stored, objects: report.objects ?? stored.objects });
    await check(sides, originals, report);
    // The checks take a while, and nothing has waited for a controller that was let go meanwhile.
    await requirePaused(sides, cluster, turn);
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // It would otherwise be left with nobody to run it.
    await handBack(sides, cluster, turn).catch((second: unknown) => {
      if (!(second instanceof CliError) || second.message === error.message) throw second;
      throw new CliError(`${error.message}; it was not handed back either: ${second.message}`);
    });
    report.notes.push("the take-over has been undone, and the source has the cluster again");
    throw error instanceof Refusal ? error : new Refusal([error.message]);
  }
  await holdAndStart(sides, cluster, turn);
}

/** The end of an undo, and of a take-over that cannot go on. */
export async function handBack(sides: Sides, cluster: StoredObject, turn: Turn): Promise<void> {
  await turn.advance("handing-back");
  await stopSlipway(sides, cluster, turn);
  await resumeSource(sides, cluster, turn);
  await turn.advance("observed");
}

/** Starts Slipway, once the source is seen to be stopped. The Cluster holds the rest, so it goes last. */
export async function holdAndStart(sides: Sides, cluster: StoredObject, turn: Turn): Promise<void> {
  const { slipway } = sides;
  await releaseFinalizers(sides, await readSource(sides, cluster, turn), turn);
  const { own } = await readGraph(slipway, keyOf(cluster));
  await requirePaused(sides, cluster, turn);
  for (const part of own.filter((each) => isObservedKind(each) && !isCluster(each))) {
    await turn.edit(slipway, part, () => ({ metadata: { annotations: { [OBSERVE_ONLY]: null } } }));
  }
  await turn.advance("taken-over");
}

/** Puts back what has been undone at the source since, and gives up an undo that has not reached it. */
async function keepTakenOver(
  sides: Sides,
  cluster: StoredObject,
  copy: StoredObject,
): Promise<void> {
  const step = stepOf(copy);
  const turn = await Turn.take(sides.slipway, copy, step);
  if (step === "stopping") return holdAndStart(sides, cluster, turn);
  await releaseFinalizers(sides, await readSource(sides, cluster, turn), turn);
}

async function check(sides: Sides, originals: Originals, report: ClusterReport): Promise<void> {
  const rights = await missingRights(sides.slipway, keyOf(originals.source.cluster));
  refuseFor([...rights, ...unsettled(originals.source).map(atSource)]);
  await approveIdentities(sides.slipway, originals);
  report.plan = await planOnceActive(sides.slipway, originals);
  refuseFor(objectionsTo(report.plan, sides));
}

function atSource(work: string): string {
  return `the source has not settled: ${work}`;
}
