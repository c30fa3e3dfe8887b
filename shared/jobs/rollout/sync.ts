import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../engine/blocked.ts";
import type { PhaseContext } from "../../engine/pipeline.ts";
import { KubeError, type KubeClient } from "../../kube/client.ts";
import { connect, readWorkloadCluster, type KubeServices } from "../../kube/connect.ts";
import { CHANGED_BY } from "../../model/annotations.ts";
import { keyOf } from "../../model/object.ts";
import { readRuns, runSpecFor, startRun } from "./analysis-runs.ts";
import { findCurrent, identifyRelease } from "./cluster/revisions.ts";
import { selectedBy, type Write } from "./cluster/objects.ts";
import { applyWrite } from "./cluster/apply-write.ts";
import { replicaSetWrites, startScaleDownDelays } from "./cluster/pods.ts";
import { readSnapshot, type ClusterSnapshot } from "./cluster/snapshot.ts";
import { stepWaitsFor } from "./cluster/waits-for.ts";
import { withReplicas, trackDefaultedReplicas, trackReplicas } from "./cluster/replica-count.ts";
import {
  goalWithoutStable,
  inferScaledDownStable,
  trackStableSize,
} from "./cluster/stable-capacity.ts";
import type { ReleaseState } from "./cluster/state.ts";
import { selectorWrites, weightWrites, wantedWeight } from "./cluster/traffic.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import { advance, wantsBackgroundRun, whyGateIsClosed } from "./release/advance.ts";
import { ReleaseMachine } from "./release/state-machine.ts";
import { applyRequests, applyVerdicts, type Runs } from "./release/inputs.ts";
import { digestOf } from "./release/steps.ts";
import type { Rollout } from "./schema.ts";
import { gatesOf, strategyOf } from "./strategies/index.ts";
import { clusterKeyOf } from "./target.ts";

/** Past this many, something in the cluster is undoing the writes as they are made. */
const MAX_WRITES = 500;
const MAX_CONFLICTS = 5;

export type RolloutContext = PhaseContext<KubeServices, RolloutCheckpoint>;

/** One reconcile of the workload cluster. It makes every write that is safe now, in order. */
export class Sync {
  readonly machine: ReleaseMachine;
  runs: Runs = {};
  /** Keeps the release from going on, but not from being aborted. */
  blocker: Blocked | undefined;
  private readonly rollout: Rollout;
  private snapshot: ClusterSnapshot | undefined;
  /** The Rollout was edited or steered during this sync, so another run is queued. */
  private isOutdated = false;

  constructor(private readonly context: RolloutContext) {
    const { object, checkpoint, clock } = context;
    this.rollout = object as Rollout;
    const record: RolloutContext["record"] = (event) => context.record(event);
    this.machine = new ReleaseMachine(checkpoint, this.rollout.spec, () => clock.now(), record);
  }

  /** Absent until the cluster has been read, and a release started. */
  get state(): ReleaseState | undefined {
    const { snapshot, context } = this;
    const { checkpoint, clock } = context;
    const rollout = withReplicas(this.rollout, checkpoint);
    const { release, stable } = checkpoint;
    if (!snapshot || !release || !stable || !this.isCurrent) return undefined;
    const holds = { isHeld: this.isHeld, isGateClosed: this.closedGate !== undefined };
    const strategy = strategyOf(rollout.spec);
    const goal = strategy.goal(rollout.spec.replicas, release, stable, holds);
    const state = { rollout, strategy, checkpoint, release, snapshot, goal, now: clock.now() };
    return { ...state, goal: goalWithoutStable(state) };
  }

  /** Why the canary may get no more traffic right now. */
  get closedGate(): string | undefined {
    const { machine, rollout, runs, context } = this;
    return whyGateIsClosed(machine.release, { spec: rollout.spec, runs, now: context.clock.now() });
  }

  async run(): Promise<void> {
    const { context, rollout } = this;
    trackDefaultedReplicas(rollout, context.checkpoint);
    // An abort is recorded even while the cluster cannot be reached.
    if (this.isCurrent) await this.applyInputs();
    const cluster = await readWorkloadCluster(context.objects, clusterKeyOf(rollout));
    const client = await connect(context, cluster);
    const snapshot = await readSnapshot(client, rollout);
    inferScaledDownStable(rollout.spec, context.checkpoint, snapshot, context.clock.now());
    trackReplicas(rollout, context.checkpoint, snapshot);
    if (!this.isCurrent) await this.start(client, snapshot);
    this.snapshot = snapshot;
    this.blocker = snapshot.blockers[0] ?? (await this.findBrokenGate());
    await this.converge(client);
  }

  private get isCurrent(): boolean {
    return this.context.checkpoint.release?.template === digestOf(this.rollout.spec.template);
  }

  private get isHeld(): boolean {
    return Boolean(this.blocker ?? this.machine.release.inconclusive ?? this.rollout.spec.paused);
  }

  private get author(): string | undefined {
    return this.rollout.metadata.annotations?.[CHANGED_BY];
  }

  private async start(client: KubeClient, snapshot: ClusterSnapshot): Promise<void> {
    const { rollout, context } = this;
    const current = await findCurrent(client, rollout, snapshot).catch((error: unknown) => {
      // A template that the cluster rejects must still end the previous release.
      if (context.checkpoint.release && error instanceof KubeError) return undefined;
      throw error;
    });
    this.machine.start(
      identifyRelease(rollout, context.checkpoint, snapshot, current),
      this.author,
    );
    await this.applyInputs();
  }

  /** Verdicts come before requests, so that a promote cannot override a failure. */
  private async applyInputs(): Promise<void> {
    const { context, machine, rollout } = this;
    machine.followEditedSteps(this.author);
    const runs = await readRuns(context, machine.release);
    applyVerdicts(machine, runs, context.clock.now());
    applyRequests(machine, context.checkpoint, rollout.status?.requests ?? [], runs);
    this.runs = runs;
    this.dropAbandonedRuns();
  }

  /** No traffic goes to a canary until every analysis on its way could be started. */
  private async findBrokenGate(): Promise<Blocked | undefined> {
    const { context, machine, rollout } = this;
    const { release } = machine;
    if (!machine.isUnderWay || release.full || release.weight > 0) return undefined;
    const specs = gatesOf(rollout.spec).map((gate) => runSpecFor(context, release, gate));
    return catchBlocked(Promise.all(specs));
  }

  private async converge(client: KubeClient): Promise<void> {
    let conflicts = 0;
    for (let writes = 0; writes < MAX_WRITES; writes += 1) {
      if (this.isOutdated) return;
      const state = await this.advanceRelease();
      const next = nextWrites(state);
      if (next.length === 0 || this.isOutdated) return;
      const errors = await this.writeIfGoalCurrent(client, state, next);
      if (errors.length === 0) continue;
      conflicts += 1;
      if (!errors.some(isConflict) || conflicts > MAX_CONFLICTS) throw errors[0];
      this.snapshot = await readSnapshot(client, this.rollout);
      this.blocker ??= this.snapshot.blockers[0];
    }
    throw new KubeError("WritesNotKept", "something in the cluster keeps undoing Slipway's writes");
  }

  /** Takes every step that can be taken, and starts the analyses that are due. */
  private async advanceRelease(): Promise<ReleaseState> {
    const { machine, rollout, context } = this;
    for (let state = this.state; state; state = this.state) {
      trackStableSize(state);
      startScaleDownDelays(state);
      const isReached = stepWaitsFor(state) === undefined;
      if (machine.isUnderWay && isReached) machine.recordWeight(state.goal.weight);
      this.dropAbandonedRuns();
      if (!machine.isUnderWay || this.isHeld) return state;

      this.blocker = await catchBlocked(this.startDueRuns(state, isReached));
      if (this.blocker) continue;
      // Becoming stable cannot be aborted, so it is checked like a write.
      if (isReached && machine.release.cleared && !(await this.isGoalCurrent(state))) {
        if (this.isOutdated) return state;
        continue;
      }
      const now = context.clock.now();
      if (!advance(machine, { spec: rollout.spec, runs: this.runs, isReached, now })) return state;
      context.checkpoint.busyAt = now;
    }
    throw new Error("the cluster has not been read");
  }

  private async startDueRuns(
    { strategy, release }: ReleaseState,
    isReached: boolean,
  ): Promise<void> {
    const { context, runs } = this;
    const { spec } = this.rollout;
    const isWatchable = wantsBackgroundRun(release, spec) && (isReached || release.weight > 0);
    const due = [
      !runs.background && isWatchable ? strategy.backgroundGate : undefined,
      !runs.step && isReached ? strategy.stepGate(release.index) : undefined,
    ].filter((gate) => gate !== undefined);
    for (const gate of due) await startRun(context, release, gate);
    if (due.length > 0) this.runs = await readRuns(context, release);
  }

  private dropAbandonedRuns(): void {
    const { stepRun, backgroundRun } = this.machine.release;
    if (!stepRun) delete this.runs.step;
    if (!backgroundRun) delete this.runs.background;
  }

  /** Reads the Rollout and its analyses again, since either may have changed during this sync. */
  private async isGoalCurrent({ goal }: ReleaseState): Promise<boolean> {
    const { context, machine, rollout } = this;
    const [stored, runs] = await Promise.all([
      context.objects.get(keyOf(rollout)) as Promise<Rollout | undefined>,
      readRuns(context, machine.release),
    ]);
    this.isOutdated =
      stored?.metadata.generation !== rollout.metadata.generation ||
      (stored.status?.requests ?? []).some(({ id }) => !context.checkpoint.handled.includes(id));
    this.runs = runs;
    applyVerdicts(machine, runs, context.clock.now());
    this.dropAbandonedRuns();
    return !this.isOutdated && isDeepStrictEqual(this.state?.goal, goal);
  }

  /**
   * Checks the gate again: nothing is written if the goal has changed since the writes were chosen.
   * Returns the errors of those that failed.
   */
  private async writeIfGoalCurrent(
    client: KubeClient,
    state: ReleaseState,
    writes: Write[],
  ): Promise<unknown[]> {
    // Timed before the write in case no answer comes, and after it, when the router's lag starts.
    for (const write of writes) this.recordWriteTime(state, write);
    await this.context.saveCheckpoint();
    if (this.machine.isUnderWay && !(await this.isGoalCurrent(state))) return [];
    const results = await Promise.allSettled(writes.map((each) => this.write(client, state, each)));
    return results.flatMap((result): unknown[] =>
      result.status === "rejected" ? [result.reason] : [],
    );
  }

  private async write(client: KubeClient, state: ReleaseState, write: Write): Promise<void> {
    const { context, rollout } = this;
    const withResult = await applyWrite(client, rollout, write);
    this.snapshot = withResult(this.snapshot ?? state.snapshot);
    this.recordWriteTime(state, write);
    if (write.verb === "create") state.release.progress.at = context.clock.now();
    const reason = write.verb === "setWeight" ? "WeightsSet" : REASONS[write.plural];
    context.record({ type: "Normal", reason, message: write.summary });
  }

  private recordWriteTime({ checkpoint, snapshot, goal }: ReleaseState, write: Write): void {
    const now = this.context.clock.now();
    const serving = selectedBy(snapshot.stableService) ?? goal.serving;
    checkpoint.busyAt = now;
    if (write.verb === "setWeight" || write.plural === "services")
      checkpoint.trafficChangedAt = now;
    if (write.object === snapshot.stableService && serving !== goal.serving)
      checkpoint.stableMovedAt = now;
  }
}

const REASONS = { services: "SelectorSet", replicasets: "ReplicaSetChanged" };

/**
 * Traffic comes first, so that nothing else that fails can hold up an abort. All splits are drained
 * together: one that is slow or cannot be written must not keep a bad canary on the others.
 */
function nextWrites(state: ReleaseState): Write[] {
  const weights = weightWrites(state);
  if (weights.length > 0 && wantedWeight(state) === 0) return weights;
  return [...weights, ...selectorWrites(state), ...replicaSetWrites(state)].slice(0, 1);
}

function isConflict(error: unknown): boolean {
  return error instanceof KubeError && error.status === 409;
}

async function catchBlocked(attempt: Promise<unknown>): Promise<Blocked | undefined> {
  try {
    await attempt;
    return undefined;
  } catch (error) {
    if (error instanceof Blocked) return error;
    throw error;
  }
}
