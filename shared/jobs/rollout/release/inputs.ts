import { evidenceOf } from "../analysis/evidence.ts";
import type { AnalysisRun } from "../analysis/kinds.ts";
import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import type { SteeringRequest } from "../status-schema.ts";
import type { ReleaseMachine } from "./state-machine.ts";

/** The AnalysisRuns that the release currently depends on, if they exist. */
export interface Runs {
  step?: AnalysisRun | undefined;
  background?: AnalysisRun | undefined;
}

export function evidenceAt(release: Release, { step, background }: Runs): string[] {
  return [
    ...(step ? evidenceOf(step) : release.evidence),
    ...(background ? evidenceOf(background) : []),
  ];
}

/** A failed analysis aborts, and an inconclusive one pauses until a person acts. */
export function applyVerdicts(machine: ReleaseMachine, runs: Runs, now: number): void {
  if (!machine.isUnderWay) return;
  const failed = failedRun(runs);
  const unsure = endedAs(runs, "Inconclusive");
  if (failed) machine.abort({ message: verdictOf(failed), evidence: evidenceOf(failed) });
  else if (unsure) {
    const message = [verdictOf(unsure), ...evidenceOf(unsure)].join("; ");
    machine.release.inconclusive ??= { at: now, message };
  }
}

export function failedRun(runs: Runs): AnalysisRun | undefined {
  return endedAs(runs, "Failed", "Error");
}

function endedAs({ step, background }: Runs, ...phases: string[]): AnalysisRun | undefined {
  return [step, background].find((run) => phases.includes(run?.status?.phase ?? ""));
}

/** Applies promote, abort and retry requests, ignoring those that the release has moved past. */
export function applyRequests(
  machine: ReleaseMachine,
  checkpoint: RolloutCheckpoint,
  requests: SteeringRequest[],
  runs: Runs,
): void {
  const fresh = requests.filter(({ id }) => !checkpoint.handled.includes(id));
  checkpoint.handled = requests.map(({ id }) => id);
  for (const request of fresh) {
    const { action, by } = request;
    const evidence = evidenceAt(machine.release, runs);
    if (!stillApplies(request, machine)) machine.warnOfStaleRequest(request);
    else if (action === "retry") machine.retry(by);
    else if (action === "abort") machine.abort({ by, message: `${by} asked for it`, evidence });
    else promote(machine, checkpoint, request, runs);
  }
}

function stillApplies(request: SteeringRequest, { release, isUnderWay }: ReleaseMachine): boolean {
  const { action, template, attempt, step } = request;
  if (template !== release.template) return false;
  if (action === "retry") return release.aborted !== undefined;
  if (action === "abort") return isUnderWay;
  const isAtStep = action === "promote-full" || step === release.index;
  return isUnderWay && attempt === release.attempt && isAtStep;
}

function promote(
  machine: ReleaseMachine,
  checkpoint: RolloutCheckpoint,
  request: SteeringRequest,
  runs: Runs,
): void {
  const { release } = machine;
  const { by, action } = request;
  const evidence = evidenceAt(release, runs);
  if (action === "promote-full") {
    machine.addHistory("PromotedFully", { by, message: "past all remaining steps", evidence });
    return machine.skipSteps();
  }

  const { inconclusive, pausedAt } = release;
  // One promote ends all of this step's holds, so that a repeated promote finds nothing to end.
  const holds = [inconclusive && "an inconclusive analysis", pausedAt !== undefined && "the pause"];
  const past = holds.filter(Boolean).join(" and ") || "spec.paused";
  machine.addHistory("Promoted", { by, message: `past ${past}`, evidence });
  release.evidence = runs.step ? evidenceOf(runs.step) : release.evidence;
  delete release.inconclusive;
  if (runs.background?.status?.phase === "Inconclusive") {
    // The rest of the release is still watched, by a new run.
    delete release.backgroundRun;
    checkpoint.hasLeftRuns = true;
    if (machine.isPastSteps) machine.skipSteps();
  }
  if (pausedAt !== undefined || runs.step?.status?.phase === "Inconclusive") machine.nextStep();
}

function verdictOf({ metadata, status }: AnalysisRun): string {
  return `AnalysisRun ${metadata.name} ended as ${status?.phase}`;
}
