import { SECOND } from "../../runtime/clock.ts";
import { evidenceOf, lackOfEvidence } from "../analysis/evidence.ts";
import type { Release } from "../memory.ts";
import type { RolloutSpec } from "../schema.ts";
import type { Course } from "./course.ts";
import { evidenceAt, type Runs } from "./news.ts";
import { lengthOf, stepsOf } from "./steps.ts";

const DEFAULT_DEADLINE_SECONDS = 600;

export interface Situation {
  spec: RolloutSpec;
  runs: Runs;
  /** The canary has the pods and the traffic that the current step wants. */
  isReached: boolean;
  now: number;
}

/** Takes the release one step further, if it may go. */
export function advance(course: Course, situation: Situation): boolean {
  const { release } = course;
  const { spec, runs, isReached, now } = situation;
  const step = stepsOf(spec)[release.index];
  if (!step) return finish(course, situation);

  if (step.pause) {
    release.pausedAt ??= now;
    // The clock ran on while nothing was measured, so its time alone proves nothing.
    const isOver = now >= release.pausedAt + lengthOf(step.pause);
    if (!isOver || evidenceAwaited(release, situation)) return false;
  } else if (step.analysis) {
    if (runs.step?.status?.phase !== "Successful") return false;
    release.evidence = evidenceOf(runs.step);
    const message = `AnalysisRun ${runs.step.metadata.name} was Successful`;
    course.note("Passed", { message, evidence: release.evidence });
  } else if (!isReached) {
    return false;
  }
  course.nextStep();
  return true;
}

function finish(course: Course, situation: Situation): boolean {
  const { release } = course;
  if (!release.cleared) {
    release.cleared = !evidenceAwaited(release, situation);
    return release.cleared;
  }
  if (!situation.isReached || evidenceAwaited(release, situation)) return false;
  course.complete(evidenceAt(release, situation.runs));
  return true;
}

export function wantsBackgroundRun(release: Release, spec: RolloutSpec): boolean {
  const { analysis } = spec.strategy.canary;
  return analysis !== undefined && !release.full && release.index >= (analysis.startingStep ?? 0);
}

/** What the background analysis has yet to show. A canary with no traffic can show nothing. */
export function evidenceAwaited(
  release: Release,
  { spec, runs, now }: Omit<Situation, "isReached">,
): string | undefined {
  if (!wantsBackgroundRun(release, spec) || release.weight === 0) return undefined;
  return runs.background ? lackOfEvidence(runs.background, now) : "it has not started";
}

export function deadlineOf({ progress }: Release, spec: RolloutSpec): number {
  return progress.at + (spec.progressDeadlineSeconds ?? DEFAULT_DEADLINE_SECONDS) * SECOND;
}

export interface Pace {
  /** It waits for the workload cluster, and not for a person, a clock or an analysis. */
  waitsFor: string | undefined;
  availablePods: number;
  now: number;
}

/** Only a new high counts as progress, or a pod that keeps crashing would count for ever. */
export function keepDeadline(course: Course, spec: RolloutSpec, pace: Pace): void {
  const { release } = course;
  const { waitsFor, availablePods, now } = pace;
  if (release.finished || release.aborted) return;
  if (!waitsFor || availablePods > release.progress.pods) {
    release.progress = { at: now, pods: Math.max(availablePods, release.progress.pods) };
  }
  const deadline = deadlineOf(release, spec);
  release.timedOut = now >= deadline;
  if (!release.timedOut || !spec.progressDeadlineAbort || !course.isUnderWay) return;
  const seconds = (deadline - release.progress.at) / SECOND;
  course.abort({ message: `no progress in ${seconds} s, waiting for ${waitsFor}` });
}
