import type { PhaseRecord, RunRecord } from "../../model/history.ts";

/** A full run and the follow-ups that finished its work, oldest first. */
export type Pass = [RunRecord, ...RunRecord[]];

export type Activity = "Done" | "Working" | "Waiting" | "Failed" | "TimedOut";

export interface Lane {
  phase: string;
  activity: Activity;
  message: string;
  /** In milliseconds since the pass began. */
  spans: { from: number; to: number; activity: Activity }[];
}

/** Newest first, as the runs are. The oldest may have lost its beginning to the limit on runs. */
export function passesOf(runs: RunRecord[]): Pass[] {
  const passes: Pass[] = [];
  for (const run of runs.toReversed()) {
    const [open] = passes;
    if (open && run.trigger === "FollowUp") open.push(run);
    else passes.unshift([run]);
  }
  return passes;
}

/** The latest pass in which something happened: most resyncs find nothing to do. */
export function notablePass(passes: Pass[]): Pass | undefined {
  const isQuiet = ([first, ...rest]: Pass): boolean =>
    first.trigger === "Resync" && first.outcome === "Succeeded" && rest.length === 0;
  return passes.find((pass) => !isQuiet(pass)) ?? passes[0];
}

/** A phase that is not done lasts until it next runs, or until `now` in the latest pass. */
export function lanesOf(pass: Pass, now?: number): { lanes: Lane[]; length: number } {
  const start = Date.parse(pass[0].startedAt);
  const ended = Math.max(...pass.map(({ finishedAt }) => Date.parse(finishedAt)));
  const isOver = pass.at(-1)?.outcome === "Succeeded";
  const horizon = Math.max(ended, isOver ? ended : (now ?? ended)) - start;
  const executions = pass.flatMap(({ phases }) => phases);

  const lanes = [...new Set(executions.map(({ name }) => name))].map((phase): Lane => {
    const own = executions.filter(({ name }) => name === phase);
    const spans: Lane["spans"] = [];
    for (const [index, execution] of own.entries()) {
      const from = Date.parse(execution.startedAt) - start;
      const next = own[index + 1];
      const activity = activityOf(execution);
      const until = next ? Date.parse(next.startedAt) - start : horizon;
      const to = activity === "Done" ? from + execution.durationMs : until;
      const last = spans.at(-1);
      if (last?.activity === activity && last.to >= from) last.to = to;
      else spans.push({ from, to, activity });
    }
    const activity = spans.at(-1)?.activity ?? "Waiting";
    return { phase, activity, message: own.at(-1)?.message ?? "", spans };
  });
  return { lanes, length: Math.max(1, ...lanes.flatMap(({ spans }) => spans.map(({ to }) => to))) };
}

/** A run says Waiting both while Azure works and while another phase must finish first. */
function activityOf({ outcome, message = "" }: PhaseRecord): Activity {
  if (outcome !== "Waiting") return outcome;
  return message.split("; ").every((part) => part.includes(" waits for ")) ? "Waiting" : "Working";
}
