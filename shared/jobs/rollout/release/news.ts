import { evidenceOf } from "../analysis/evidence.ts";
import type { AnalysisRun } from "../analysis/kinds.ts";
import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import type { SteeringRequest } from "../status-schema.ts";
import type { Course } from "./course.ts";

/** The AnalysisRuns that the release now depends on, as far as they exist. */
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
export function takeVerdicts(course: Course, runs: Runs, now: number): void {
  if (!course.isUnderWay) return;
  const endedAs = (...phases: string[]): AnalysisRun | undefined =>
    [runs.step, runs.background].find((run) => phases.includes(run?.status?.phase ?? ""));
  const failed = endedAs("Failed", "Error");
  const unsure = endedAs("Inconclusive");
  if (failed) course.abort({ message: verdictOf(failed), evidence: evidenceOf(failed) });
  else if (unsure) {
    const message = [verdictOf(unsure), ...evidenceOf(unsure)].join("; ");
    course.release.inconclusive ??= { at: now, message };
  }
}

/** Each request was right when it was made. One that the release has since outrun does nothing. */
export function takeRequests(
  course: Course,
  checkpoint: RolloutCheckpoint,
  requests: SteeringRequest[],
  runs: Runs,
): void {
  const fresh = requests.filter(({ id }) => !checkpoint.handled.includes(id));
  checkpoint.handled = requests.map(({ id }) => id);
  for (const request of fresh) {
    const { action, by } = request;
    const evidence = evidenceAt(course.release, runs);
    if (!stillApplies(request, course)) course.dismiss(request);
    else if (action === "retry") course.retry(by);
    else if (action === "abort") course.abort({ by, message: `${by} asked for it`, evidence });
    else promote(course, checkpoint, request, runs);
  }
}

function stillApplies(request: SteeringRequest, { release, isUnderWay }: Course): boolean {
  const { action, template, attempt, step } = request;
  if (template !== release.template) return false;
  if (action === "retry") return release.aborted !== undefined;
  if (action === "abort") return isUnderWay;
  const isAtStep = action === "promote-full" || step === release.index;
  return isUnderWay && attempt === release.attempt && isAtStep;
}

function promote(
  course: Course,
  checkpoint: RolloutCheckpoint,
  request: SteeringRequest,
  runs: Runs,
): void {
  const { release } = course;
  const { by, action } = request;
  const evidence = evidenceAt(release, runs);
  if (action === "promote-full") {
    course.note("PromotedFully", { by, message: "past all remaining steps", evidence });
    return course.skipSteps();
  }

  const { inconclusive, pausedAt } = release;
  // All that holds this step ends together, or a repeat of the same promote would end the rest.
  const holds = [inconclusive && "an inconclusive analysis", pausedAt !== undefined && "the pause"];
  const past = holds.filter(Boolean).join(" and ") || "spec.paused";
  course.note("Promoted", { by, message: `past ${past}`, evidence });
  release.evidence = runs.step ? evidenceOf(runs.step) : release.evidence;
  delete release.inconclusive;
  if (runs.background?.status?.phase === "Inconclusive") {
    // The rest of the release is still watched, by a new run.
    delete release.backgroundRun;
    checkpoint.hasLeftRuns = true;
    if (course.isPastSteps) course.skipSteps();
  }
  if (pausedAt !== undefined || runs.step?.status?.phase === "Inconclusive") course.nextStep();
}

function verdictOf({ metadata, status }: AnalysisRun): string {
  return `AnalysisRun ${metadata.name} ended as ${status?.phase}`;
}
