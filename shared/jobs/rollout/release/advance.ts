import { SECOND } from "../../../runtime/clock.ts";
import { evidenceOf, lackOfEvidence } from "../analysis/evidence.ts";
import type { Release } from "../checkpoint.ts";
import type { RolloutSpec } from "../schema.ts";
import { stepsOf, strategyOf } from "../strategies/index.ts";
import type { ReleaseMachine } from "./state-machine.ts";
import { evidenceAt, type Runs } from "./inputs.ts";
import { pauseLength, weightAt } from "./steps.ts";

const DEFAULT_DEADLINE_SECONDS = 600;

export interface StepInputs {
  spec: RolloutSpec;
  runs: Runs;
  /** The canary has the pods and the traffic that the current step wants. */
  isReached: boolean;
  now: number;
}

/** Moves the release to its next step if the current one is over. Returns whether it did. */
export function advance(machine: ReleaseMachine, inputs: StepInputs): boolean {
  const { release } = machine;
  const { spec, runs, now } = inputs;
  const step = stepsOf(spec)[release.index];
  if (step?.pause) release.pausedAt ??= now;
  if (!isStepOver(release, inputs) || evidenceAwaited(release, inputs)) return false;

  if (runs.step) {
    release.evidence = evidenceOf(runs.step);
    const message = `AnalysisRun ${runs.step.metadata.name} was Successful`;
    machine.addHistory("Passed", { message, evidence: release.evidence });
  }
  if (step) machine.nextStep();
  else if (release.cleared) machine.complete(evidenceAt(release, runs));
  else release.cleared = true;
  return true;
}

export function isStepOver(release: Release, { spec, runs, isReached, now }: StepInputs): boolean {
  const step = stepsOf(spec)[release.index];
  if (step?.pause) return now >= pauseEndOf(release, spec);
  if (step?.analysis) return runs.step?.status?.phase === "Successful";
  return isReached || (!step && !release.cleared);
}

export function pauseEndOf({ index, pausedAt }: Release, spec: RolloutSpec): number {
  const pause = stepsOf(spec)[index]?.pause;
  return pause && pausedAt !== undefined ? pausedAt + pauseLength(pause) : Infinity;
}

export function wantsBackgroundRun(release: Release, spec: RolloutSpec): boolean {
  const gate = strategyOf(spec).backgroundGate;
  return gate !== undefined && !release.full && release.index >= gate.startingStep;
}

/**
 * What the background analysis has yet to show. The canary gets no more traffic without it, and no
 * pause ends, since its clock ran on while nothing was measured. Only the first weight is exempt: a
 * canary with no traffic can show nothing.
 */
export function evidenceAwaited(
  release: Release,
  { spec, runs, now }: StepInputs,
): string | undefined {
  const step = stepsOf(spec)[release.index];
  const next = step ? weightAt(stepsOf(spec), release.index + 1) : 100;
  const isTrusted = release.weight > 0 && (next > release.weight || step?.pause !== undefined);
  const isPromoted = next === 100 && (!step || release.weight < 100);
  if (!wantsBackgroundRun(release, spec) || !(isTrusted || isPromoted)) return undefined;
  return runs.background ? lackOfEvidence(runs.background, now) : "it has not started";
}

/**
 * Why no write may give the canary more traffic right now. Pods can take minutes to start, so what
 * the analysis showed when the step began is not enough. The first weight is exempt, as above.
 */
export function whyGateIsClosed(
  release: Release,
  { spec, runs, now }: Omit<StepInputs, "isReached">,
): string | undefined {
  if (release.inconclusive) return "an analysis was inconclusive";
  if (!wantsBackgroundRun(release, spec)) return undefined;
  const wantsAll = release.cleared || weightAt(stepsOf(spec), release.index) === 100;
  if (release.weight === 0 && !(wantsAll && runs.background)) return undefined;
  return runs.background ? lackOfEvidence(runs.background, now) : "it has not started";
}

/** In milliseconds. */
export function progressDeadlineOf(spec: RolloutSpec): number {
  return (spec.progressDeadlineSeconds ?? DEFAULT_DEADLINE_SECONDS) * SECOND;
}

export function deadlineOf({ progress }: Release, spec: RolloutSpec): number {
  return progress.at + progressDeadlineOf(spec);
}

export interface ProgressSample {
  /** What the release waits for in the cluster. Pauses and analyses do not count. */
  waitsFor: string | undefined;
  availablePods: number;
  now: number;
}

/** Only a new high counts as progress, or a pod that keeps crashing would count for ever. */
export function enforceDeadline(
  machine: ReleaseMachine,
  spec: RolloutSpec,
  sample: ProgressSample,
): void {
  const { release } = machine;
  const { waitsFor, availablePods, now } = sample;
  if (release.finished || release.aborted) return;
  const { pods, isStopped } = release.progress;
  // A wait counts from the sync that first sees it, however long a cold start held that sync up.
  if (!waitsFor || isStopped || availablePods > pods) {
    release.progress = { at: now, pods: Math.max(availablePods, pods), isStopped: !waitsFor };
  }
  const deadline = deadlineOf(release, spec);
  release.timedOut = now >= deadline;
  if (!release.timedOut || !spec.progressDeadlineAbort || !machine.isUnderWay) return;
  const seconds = (deadline - release.progress.at) / SECOND;
  machine.abort({ message: `no progress in ${seconds} s, waiting for ${waitsFor}` });
}
