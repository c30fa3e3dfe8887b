import type { EventRecord } from "../../../model/history.ts";
import { timestamp } from "../../../runtime/clock.ts";
import type { Release, RolloutCheckpoint } from "../checkpoint.ts";
import type { RolloutSpec } from "../schema.ts";
import type { HistoryEntry, SteeringRequest } from "../status-schema.ts";
import { stepsOf, strategyOf } from "../strategies/index.ts";
import { digestOf } from "./steps.ts";

const MAX_HISTORY = 20;
const MAX_EVIDENCE = 10;

export type Revision = Pick<Release, "template" | "hash" | "revision">;

export interface ReleaseStart extends Revision {
  stable: string;
  /** The release returns to a revision inside the rollback window. */
  isRollback: boolean;
}

type HistoryNote = Pick<HistoryEntry, "by" | "message" | "evidence">;

/** The release is neither complete nor aborted. */
export function isUnderWay({ release, stable }: RolloutCheckpoint): boolean {
  return release !== undefined && release.hash !== stable && !release.aborted;
}

/** A release's transitions. They change the checkpoint and record events, and write nothing else. */
export class ReleaseMachine {
  constructor(
    private readonly checkpoint: RolloutCheckpoint,
    private readonly spec: RolloutSpec,
    private readonly now: () => number,
    private readonly record: (event: Pick<EventRecord, "type" | "reason" | "message">) => void,
  ) {}

  get release(): Release {
    if (!this.checkpoint.release) throw new Error("no release has started");
    return this.checkpoint.release;
  }

  get isUnderWay(): boolean {
    return isUnderWay(this.checkpoint);
  }

  get isPastSteps(): boolean {
    return this.release.index >= stepsOf(this.spec).length;
  }

  start({ stable, isRollback, ...identity }: ReleaseStart, by: string | undefined): void {
    const { checkpoint } = this;
    // An aborted canary's pods were kept for debugging or a retry, which a new release rules out.
    if (checkpoint.release) delete checkpoint.reprieves[checkpoint.release.hash];
    checkpoint.stable = stable;
    this.beginAttempt(identity);

    const isStable = identity.hash === stable;
    const images = this.spec.template.spec.containers.map(({ image }) => image).join(", ");
    const skips = isRollback ? ", inside the rollback window, so it skips the steps" : "";
    this.addHistory("Started", {
      by,
      message: `${images}${isStable ? ", as the stable one" : skips}`,
    });
    if (isStable || isRollback) this.skipSteps();
    else checkpoint.unproven = [...new Set([...checkpoint.unproven, identity.hash])];
  }

  /** Edited steps start again from 0. Unlike in Argo, they undo no abort. */
  followEditedSteps(by: string | undefined): void {
    const { release } = this;
    const steps = digestOf(stepsOf(this.spec));
    if (release.steps === steps) return;
    if (!this.isUnderWay) {
      Object.assign(release, { steps, index: release.aborted ? 0 : stepsOf(this.spec).length });
      return;
    }
    this.beginAttempt(release);
    this.release.weight = release.weight;
    this.addHistory("Started", {
      by,
      message: "again from step 0, because the steps have changed",
    });
  }

  retry(by: string): void {
    this.beginAttempt(this.release);
    this.addHistory("Retried", { by, message: "again from step 0" });
  }

  /** Restarts the background analysis at the first weight: it has seen no canary traffic yet. */
  recordWeight(weight: number): void {
    const { release } = this;
    if (release.weight === 0 && weight > 0 && release.backgroundRun) {
      delete release.backgroundRun;
      this.checkpoint.hasLeftRuns = true;
    }
    release.weight = weight;
  }

  nextStep(): void {
    const { release } = this;
    if (release.stepRun) this.checkpoint.hasLeftRuns = true;
    Object.assign(release, { index: release.index + 1, pausedAt: undefined, stepRun: undefined });
    release.progress = { at: this.now(), pods: 0 };
  }

  skipSteps(): void {
    this.abandonGates();
    Object.assign(this.release, { index: stepsOf(this.spec).length, cleared: true, full: true });
    this.release.progress = { at: this.now(), pods: 0 };
  }

  abort(note: HistoryNote): void {
    const { release, spec } = this;
    this.addHistory("Aborted", note);
    this.abandonGates();
    const message = [note.message, ...(note.evidence ?? [])].join("; ");
    release.aborted = { at: this.now(), message };
    Object.assign(release, { index: 0, weight: 0, cleared: false, full: false, timedOut: false });

    const { afterAbort } = strategyOf(spec).scaleDownDelays;
    if (afterAbort) this.checkpoint.reprieves[release.hash] = afterAbort;
  }

  complete(evidence: string[]): void {
    const { checkpoint, release, spec } = this;
    this.addHistory("Completed", { message: "it is the stable revision", evidence });
    this.abandonGates();
    const { afterPromotion } = strategyOf(spec).scaleDownDelays;
    if (checkpoint.stable && afterPromotion)
      checkpoint.reprieves[checkpoint.stable] = afterPromotion;
    checkpoint.stable = release.hash;
    checkpoint.unproven = checkpoint.unproven.filter((hash) => hash !== release.hash);
    Object.assign(release, { weight: 0, full: false });
  }

  addHistory(action: HistoryEntry["action"], { by, message, evidence = [] }: HistoryNote): void {
    const { revision, index: step } = this.release;
    const entry = { at: timestamp(this.now()), action, revision, step, by, message };
    const kept = evidence.length > 0 ? evidence.slice(0, MAX_EVIDENCE) : undefined;
    this.checkpoint.history = [...this.checkpoint.history, { ...entry, evidence: kept }].slice(
      -MAX_HISTORY,
    );
    const subject = `revision ${revision}, step ${step}${by ? `, by ${by}` : ""}`;
    this.record({
      type: action === "Aborted" ? "Warning" : "Normal",
      reason: `Rollout${action}`,
      message: [`${subject}: ${message}`, ...evidence].join("; "),
    });
  }

  warnOfStaleRequest({ action, by }: SteeringRequest): void {
    const message = `the ${action} that ${by} asked for did nothing: the release had moved on`;
    this.record({ type: "Warning", reason: "RequestOutrun", message });
  }

  private beginAttempt({ template, hash, revision }: Revision): void {
    const { checkpoint } = this;
    if (checkpoint.release) this.abandonGates();
    delete checkpoint.reprieves[hash];
    checkpoint.release = {
      template,
      hash,
      revision,
      steps: digestOf(stepsOf(this.spec)),
      attempt: (checkpoint.release?.attempt ?? 0) + 1,
      index: 0,
      weight: 0,
      evidence: [],
      progress: { at: this.now(), pods: 0 },
    };
  }

  private abandonGates(): void {
    const { release } = this;
    if (release.stepRun ?? release.backgroundRun) this.checkpoint.hasLeftRuns = true;
    delete release.stepRun;
    delete release.backgroundRun;
    delete release.pausedAt;
    delete release.inconclusive;
  }
}
