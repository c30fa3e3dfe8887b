import type { Outcome, Phase } from "../../engine/pipeline.ts";
import type { KubeServices } from "../../kube/connect.ts";
import { SECOND } from "../../runtime/clock.ts";
import { tidyRuns } from "./analysis-runs.ts";
import {
  isAllOnStable,
  isWaitingAtGate,
  shortfall,
  stepShortfall,
  surplusOf,
} from "./cluster/shortfall.ts";
import { availablePods, routerLag, type Stage } from "./cluster/stage.ts";
import { viewOf } from "./cluster/view.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import {
  deadlineOf,
  evidenceAwaited,
  isStepOver,
  keepDeadline,
  pauseEndOf,
} from "./release/advance.ts";
import { isRouted } from "./strategies/index.ts";
import { Sync, type RolloutContext } from "./sync.ts";
import { takeTrouble } from "./trouble.ts";

const QUICKEST_POLL = SECOND;
/** Also how soon drift is repaired during a release. */
const SLOWEST_POLL = 10 * SECOND;

export const rolloutStep: Phase<KubeServices, RolloutCheckpoint> = {
  name: "rollout-step",
  dueAt: ({ nextAt }) => nextAt,
  async run(context): Promise<Outcome> {
    const { checkpoint } = context;
    const sync = new Sync(context);
    let failure: string | undefined;
    try {
      await sync.run();
      if (sync.obstacle) throw sync.obstacle;
      Object.assign(checkpoint, { trouble: undefined, failures: 0 });
    } catch (error) {
      failure = takeTrouble(context, error);
    }

    const { stage } = sync;
    if (stage) takeStock(context, sync, stage);
    if (checkpoint.release && checkpoint.hasLeftRuns) await tidyRuns(context, checkpoint.release);
    if (failure) return { outcome: "Failed", message: failure };
    const message = checkpoint.view?.waitsFor;
    return message ? { outcome: "Waiting", message } : { outcome: "Done" };
  },
};

/** Decides what the status shows, whether the release has stalled, and when to look again. */
function takeStock({ checkpoint }: RolloutContext, sync: Sync, stage: Stage): void {
  const { course, runs } = sync;
  const { rollout, release, now } = stage;
  const { spec } = rollout;
  const { isUnderWay } = course;
  const inCluster = isUnderWay
    ? stepShortfall(stage)
    : (shortfall(stage) ?? (isRouted(spec) ? undefined : surplusOf(stage)));
  const situation = { spec, runs, now, isReached: inCluster === undefined };
  const isDue = isUnderWay && isStepOver(release, situation);
  const isAtGate = isWaitingAtGate(stage);
  const awaited = isDue ? evidenceAwaited(release, situation) : undefined;
  const evidence = isAtGate ? sync.closedGate : awaited;
  const forCluster = isAtGate ? undefined : inCluster;
  const waitsFor = forCluster ?? (evidence && `the background analysis (${evidence})`);
  if (release.aborted) release.aborted.isDone = isAllOnStable(stage);
  checkpoint.view = { ...viewOf(stage, runs), waitsFor };
  if (!isUnderWay && !release.aborted && !waitsFor && !checkpoint.trouble) {
    Object.assign(release, { finished: true, timedOut: false });
  }

  const isResting = spec.paused || (release.pausedAt ?? release.inconclusive ?? release.stepRun);
  const pace = { waitsFor: isResting ? undefined : forCluster, now };
  keepDeadline(course, spec, { ...pace, availablePods: availablePods(stage, release.hash) });
  const hasJustAborted = isUnderWay && !course.isUnderWay;
  if (hasJustAborted) checkpoint.nextAt = now;
  else if (!checkpoint.trouble)
    checkpoint.nextAt = nextLook(stage, isUnderWay, waitsFor !== undefined);
}

/** Polls slow down as a wait goes on. With nothing to wait for, the resync is enough. */
function nextLook(stage: Stage, isUnderWay: boolean, isWaiting: boolean): number | undefined {
  const { checkpoint, release, rollout, now } = stage;
  const isAborting = release.aborted !== undefined && !release.aborted.isDone;
  const isBusy = isWaiting || isAborting || surplusOf(stage) !== undefined;
  const patience = Math.round((now - (checkpoint.busyAt ?? 0)) / 10);
  const poll = Math.min(SLOWEST_POLL, Math.max(QUICKEST_POLL, patience));
  // A ReplicaSet's status follows a write by a moment, and the Rollout's should show it.
  const hasJustMoved = now < (checkpoint.busyAt ?? 0) + QUICKEST_POLL;
  const times = [
    isBusy || hasJustMoved ? now + poll : Infinity,
    isUnderWay ? now + SLOWEST_POLL : Infinity,
    isBusy ? (checkpoint.trafficChangedAt ?? 0) + routerLag(stage) : Infinity,
    isWaiting ? deadlineOf(release, rollout.spec) : Infinity,
    pauseEndOf(release, rollout.spec),
    ...Object.values(checkpoint.reprieves).map(({ until = Infinity }) => until),
  ];
  const next = Math.min(...times.filter((time) => time > now));
  return Number.isFinite(next) ? next : undefined;
}
