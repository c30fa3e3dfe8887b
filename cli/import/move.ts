import type { ObjectKey } from "../../shared/model/object.ts";
import { CliError } from "../errors.ts";
import { unpausedIn } from "./activity.ts";
import { planOnceActive } from "./checks.ts";
import { GraphReader, type Graph } from "./graph.ts";
import { findCopy, observe } from "./observe.ts";
import type { ClusterReport, Outcome } from "./report.ts";
import { Obstacles, Refusal, refuseFor, type Sides } from "./sides.ts";
import { takeOver } from "./take-over.ts";
import { stepOf, Turn } from "./turn.ts";
import { undo } from "./undo.ts";

export type Mode = "observe" | "take-over" | "undo";

/** Moves each cluster in turn. One that fails is reported, and the others go on. */
export async function* moveClusters(
  sides: Sides,
  keys: readonly ObjectKey[],
  mode: Mode,
): AsyncGenerator<ClusterReport> {
  const once = new GraphReader(sides.source);
  for (const { namespace, name } of keys) {
    const report: ClusterReport = { namespace, name, outcome: "failed", problems: [], notes: [] };
    const own = {
      ...sides,
      progress: (text: string) => sides.progress(`Cluster ${namespace}/${name}: ${text}`),
    };
    try {
      // What is only copied may be a few minutes old, which saves a fleet many lists.
      const reader = mode === "observe" ? once : new GraphReader(sides.source);
      const graph = await reader.read({ namespace, name });
      if (!graph) throw new CliError("it has gone from the source");
      report.outcome = await move(own, graph, mode, report);
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      report.outcome =
        error instanceof Obstacles ? "left-alone" : error instanceof Refusal ? "refused" : "failed";
      report.problems = error instanceof Refusal ? error.reasons : [error.message];
    }
    yield report;
  }
}

async function move(
  sides: Sides,
  graph: Graph,
  mode: Mode,
  report: ClusterReport,
): Promise<Outcome> {
  if (mode === "undo") return (await undo(sides, graph)) ? "handed-back" : "not-taken-over";
  if (mode === "observe") return copyAndPlan(sides, graph, report);
  await takeOver(sides, graph, report);
  return "taken-over";
}

async function copyAndPlan(sides: Sides, graph: Graph, report: ClusterReport): Promise<Outcome> {
  const { slipway } = sides;
  const copy = await findCopy(sides, graph.cluster);
  const step = copy ? stepOf(copy) : "observed";
  if (step === "taken-over") {
    refuseFor(
      unpausedIn(graph).map(
        (name) => `Slipway runs it, but ${name} is not paused at the source; run --take-over again`,
      ),
    );
    return step;
  }
  if (step !== "observed") {
    throw new Refusal([
      `${step === "taking-over" ? "a take-over" : "an undo"} of it has begun; end that with --take-over or --undo`,
    ]);
  }
  const { originals, ...stored } = await observe(sides, graph, copy && Turn.follow(slipway, copy));
  Object.assign(report, stored);
  try {
    report.plan = await planOnceActive(slipway, originals);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report.problems = error.reasons;
  }
  return "observed";
}
