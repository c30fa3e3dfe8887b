import type { Outcome, Phase } from "../../engine/pipeline.ts";
import type { KubeServices } from "../../kube/connect.ts";
import { SECOND } from "../../runtime/clock.ts";
import { cleanUpRuns } from "./analysis-runs.ts";
import {
  isAllOnStable,
  isWaitingAtGate,
  goalWaitsFor,
  stepWaitsFor,
  pendingScaleDown,
} from "./cluster/waits-for.ts";
import { availablePods, routerLag, type ReleaseState } from "./cluster/state.ts";
import { viewOf } from "./cluster/view.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import {
  deadlineOf,
  evidenceAwaited,
  isStepOver,
  enforceDeadline,
  pauseEndOf,
} from "./release/advance.ts";
import { isRouted } from "./strategies/index.ts";
import { Sync, type RolloutContext } from "./sync.ts";
import { recordError } from "./errors.ts";

const QUICKEST_POLL = SECOND;
/** Also how soon drift is repaired during a release. */
const SLOWEST_POLL = 10 * SECOND;

export const rolloutStep: Phase<KubeServices, RolloutCheckpoint> = {
  name: "rollout-step",
  dueAt: ({ nextAt }) => nextAt,
  async run(context): Promise<Outcome> {
    const { checkpoint } = context;
    const first = await syncOnce(context);
    // The deadline is judged after the writes, and its abort must not wait for another message.
    const { failure } = first.hasJustAborted ? await syncOnce(context) : first;
    if (checkpoint.release && checkpoint.hasLeftRuns)
      await cleanUpRuns(context, checkpoint.release);
    if (failure) return { outcome: "Failed", message: failure };
    const message = checkpoint.view?.waitsFor;
    return message ? { outcome: "Waiting", message } : { outcome: "Done" };
  },
};

async function syncOnce(
  context: RolloutContext,
): Promise<{ failure: string | undefined; hasJustAborted: boolean }> {
  const sync = new Sync(context);
  let failure: string | undefined;
  try {
    await sync.run();
    if (sync.blocker) throw sync.blocker;
    Object.assign(context.checkpoint, { trouble: undefined, failures: 0 });
  } catch (error) {
    failure = recordError(context, error);
  }

  const { state, machine } = sync;
  if (!state) return { failure, hasJustAborted: false };
  const wasUnderWay = machine.isUnderWay;
  recordProgress(context, sync, state);
  return { failure, hasJustAborted: wasUnderWay && !machine.isUnderWay };
}

/** Decides what the status shows, whether the release has stalled, and when to sync again. */
function recordProgress({ checkpoint }: RolloutContext, sync: Sync, state: ReleaseState): void {
  const { machine, runs } = sync;
  const { rollout, release, now } = state;
  const { spec } = rollout;
  const { isUnderWay } = machine;
  const inCluster = isUnderWay
    ? stepWaitsFor(state)
    : (goalWaitsFor(state) ?? (isRouted(spec) ? undefined : pendingScaleDown(state)));
  const inputs = { spec, runs, now, isReached: inCluster === undefined };
  const isDue = isUnderWay && isStepOver(release, inputs);
  const isAtGate = isWaitingAtGate(state);
  const awaited = isDue ? evidenceAwaited(release, inputs) : undefined;
  const evidence = isAtGate ? sync.closedGate : awaited;
  const forCluster = isAtGate ? undefined : inCluster;
  const waitsFor = forCluster ?? (evidence && `the background analysis (${evidence})`);
  if (release.aborted) release.aborted.isDone = isAllOnStable(state);
  checkpoint.view = { ...viewOf(state, runs), waitsFor };
  if (!isUnderWay && !release.aborted && !waitsFor && !checkpoint.trouble) {
    Object.assign(release, { finished: true, timedOut: false });
  }

  const isPaused = spec.paused || (release.pausedAt ?? release.inconclusive ?? release.stepRun);
  const sample = { waitsFor: isPaused ? undefined : forCluster, now };
  enforceDeadline(machine, spec, { ...sample, availablePods: availablePods(state, release.hash) });
  const deadline = deadlineOf(release, spec);
  if (!checkpoint.trouble) {
    checkpoint.nextAt = nextSyncTime(state, isUnderWay, waitsFor !== undefined);
  } else if (machine.isUnderWay && sample.waitsFor && deadline > now) {
    // A backoff does not put the deadline off.
    checkpoint.nextAt = Math.min(checkpoint.nextAt ?? Infinity, deadline);
  }
}

/** Polls slow down as a wait goes on. With nothing to wait for, the resync is enough. */
function nextSyncTime(
  state: ReleaseState,
  isUnderWay: boolean,
  isWaiting: boolean,
): number | undefined {
  const { checkpoint, release, rollout, now } = state;
  const isAborting = release.aborted !== undefined && !release.aborted.isDone;
  const isBusy = isWaiting || isAborting || pendingScaleDown(state) !== undefined;
  const backoff = Math.round((now - (checkpoint.busyAt ?? 0)) / 10);
  const poll = Math.min(SLOWEST_POLL, Math.max(QUICKEST_POLL, backoff));
  // A ReplicaSet's status follows a write by a moment, and the Rollout's should show it.
  const hasJustWritten = now < (checkpoint.busyAt ?? 0) + QUICKEST_POLL;
  const times = [
    isBusy || hasJustWritten ? now + poll : Infinity,
    isUnderWay ? now + SLOWEST_POLL : Infinity,
    isBusy ? (checkpoint.trafficChangedAt ?? 0) + routerLag(state) : Infinity,
    isWaiting ? deadlineOf(release, rollout.spec) : Infinity,
    pauseEndOf(release, rollout.spec),
    ...Object.values(checkpoint.reprieves).map(({ until = Infinity }) => until),
  ];
  const next = Math.min(...times.filter((time) => time > now));
  return Number.isFinite(next) ? next : undefined;
}
