import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../engine/blocked.ts";
import type { PhaseContext } from "../../engine/pipeline.ts";
import { KubeError, type KubeClient } from "../../kube/client.ts";
import { connect, readWorkloadCluster, type KubeServices } from "../../kube/connect.ts";
import { CHANGED_BY } from "../../model/annotations.ts";
import { keyOf } from "../../model/object.ts";
import { readRuns, startRun } from "./analysis-runs.ts";
import { findCurrent, startOf } from "./cluster/identify.ts";
import { selectedBy, type Move } from "./cluster/objects.ts";
import { perform } from "./cluster/perform.ts";
import { podMoves, startReprieves } from "./cluster/pods.ts";
import { readScene, type Scene } from "./cluster/scene.ts";
import { stepShortfall } from "./cluster/shortfall.ts";
import { sized, trackDefaultedReplicas, trackReplicas } from "./cluster/size.ts";
import { goalWithoutStable, inferScaledDownStable, trackStableSize } from "./cluster/stable.ts";
import type { Stage } from "./cluster/stage.ts";
import { serviceMoves, splitMoves, wantedWeight } from "./cluster/traffic.ts";
import { composeGate } from "./gates.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import { advance, wantsBackgroundRun, whyGateIsClosed } from "./release/advance.ts";
import { Course } from "./release/course.ts";
import { takeRequests, takeVerdicts, type Runs } from "./release/news.ts";
import { digestOf } from "./release/steps.ts";
import type { Rollout } from "./schema.ts";
import { gatesOf, strategyOf } from "./strategies/index.ts";
import { clusterKeyOf } from "./target.ts";

/** Past this many, something in the cluster is undoing the writes as they are made. */
const MAX_MOVES = 500;
const MAX_CONFLICTS = 5;

export type RolloutContext = PhaseContext<KubeServices, RolloutCheckpoint>;

/** One visit to the workload cluster: it does all that is safe now, a write at a time. */
export class Sync {
  readonly course: Course;
  runs: Runs = {};
  /** What keeps the release from going on, though it can still be taken back. */
  obstacle: Blocked | undefined;
  private readonly rollout: Rollout;
  private scene: Scene | undefined;
  /** The Rollout was edited or steered during this visit, which has started another run. */
  private isOutdated = false;

  constructor(private readonly context: RolloutContext) {
    const { object, checkpoint, clock } = context;
    this.rollout = object as Rollout;
    const record: RolloutContext["record"] = (event) => context.record(event);
    this.course = new Course(checkpoint, this.rollout.spec, () => clock.now(), record);
  }

  /** Absent until the cluster has been read, and a release started. */
  get stage(): Stage | undefined {
    const { scene, context } = this;
    const { checkpoint, clock } = context;
    const rollout = sized(this.rollout, checkpoint);
    const { release, stable } = checkpoint;
    if (!scene || !release || !stable || !this.isCurrent) return undefined;
    const restraints = { isHeld: this.isHeld, isGateClosed: this.closedGate !== undefined };
    const strategy = strategyOf(rollout.spec);
    const goal = strategy.goal(rollout.spec.replicas, release, stable, restraints);
    const stage = { rollout, strategy, checkpoint, release, scene, goal, now: clock.now() };
    return { ...stage, goal: goalWithoutStable(stage) };
  }

  /** Why the canary may get no more traffic right now. */
  get closedGate(): string | undefined {
    const { course, rollout, runs, context } = this;
    return whyGateIsClosed(course.release, { spec: rollout.spec, runs, now: context.clock.now() });
  }

  async run(): Promise<void> {
    const { context, rollout } = this;
    trackDefaultedReplicas(rollout, context.checkpoint);
    // An abort is on record even while the cluster cannot be reached.
    if (this.isCurrent) await this.takeNews();
    const cluster = await readWorkloadCluster(context.objects, clusterKeyOf(rollout));
    const client = await connect(context, cluster);
    const scene = await readScene(client, rollout);
    inferScaledDownStable(rollout.spec, context.checkpoint, scene, context.clock.now());
    trackReplicas(rollout, context.checkpoint, scene);
    if (!this.isCurrent) await this.start(client, scene);
    this.scene = scene;
    this.obstacle = scene.obstacles[0] ?? (await this.brokenGate());
    await this.converge(client);
  }

  private get isCurrent(): boolean {
    return this.context.checkpoint.release?.template === digestOf(this.rollout.spec.template);
  }

  private get isHeld(): boolean {
    return Boolean(this.obstacle ?? this.course.release.inconclusive ?? this.rollout.spec.paused);
  }

  private get author(): string | undefined {
    return this.rollout.metadata.annotations?.[CHANGED_BY];
  }

  private async start(client: KubeClient, scene: Scene): Promise<void> {
    const { rollout, context } = this;
    const current = await findCurrent(client, rollout, scene).catch((error: unknown) => {
      // A template that the cluster will not take must still end the release before it.
      if (context.checkpoint.release && error instanceof KubeError) return undefined;
      throw error;
    });
    this.course.start(startOf(rollout, context.checkpoint, scene, current), this.author);
    await this.takeNews();
  }

  /** Verdicts come before requests, so that a promote cannot outrun a failure. */
  private async takeNews(): Promise<void> {
    const { context, course, rollout } = this;
    course.followEditedSteps(this.author);
    const runs = await readRuns(context, course.release);
    takeVerdicts(course, runs, context.clock.now());
    takeRequests(course, context.checkpoint, rollout.status?.requests ?? [], runs);
    this.runs = runs;
    this.forgetLeftRuns();
  }

  /** No traffic goes to a canary until every analysis on its way could be started. */
  private async brokenGate(): Promise<Blocked | undefined> {
    const { context, course, rollout } = this;
    const { weight, full, hash } = course.release;
    if (!course.isUnderWay || full || weight > 0) return undefined;
    const hashes = { Stable: context.checkpoint.stable ?? "", Latest: hash };
    const gates = gatesOf(rollout.spec);
    return obstacleIn(
      Promise.all(
        gates.map((gate) =>
          composeGate(context.objects, sized(rollout, context.checkpoint), gate, hashes),
        ),
      ),
    );
  }

  private async converge(client: KubeClient): Promise<void> {
    let conflicts = 0;
    for (let moves = 0; moves < MAX_MOVES; moves += 1) {
      if (this.isOutdated) return;
      const stage = await this.decide();
      // Traffic comes first, so that nothing else that fails can hold up an abort.
      const [move] = [...splitMoves(stage), ...serviceMoves(stage), ...podMoves(stage)];
      if (!move || this.isOutdated) return;
      try {
        await this.make(client, stage, move);
      } catch (error) {
        if (!(error instanceof KubeError)) throw error;
        conflicts += 1;
        if (error.status === 409 && conflicts <= MAX_CONFLICTS) {
          this.scene = await readScene(client, this.rollout);
          this.obstacle ??= this.scene.obstacles[0];
          continue;
        }
        if (move.verb === "setWeight") await this.drainOtherSplits(client, stage);
        throw error;
      }
    }
    throw new KubeError("WritesNotKept", "something in the cluster keeps undoing Slipway's writes");
  }

  /** Takes every step that can be taken, and starts the analyses that are due. */
  private async decide(): Promise<Stage> {
    const { course, rollout, context } = this;
    for (let stage = this.stage; stage; stage = this.stage) {
      trackStableSize(stage);
      startReprieves(stage);
      const isReached = stepShortfall(stage) === undefined;
      if (course.isUnderWay && isReached) course.reach(stage.goal.weight);
      this.forgetLeftRuns();
      if (!course.isUnderWay || this.isHeld) return stage;

      this.obstacle = await obstacleIn(this.startDueRuns(stage, isReached));
      if (this.obstacle) continue;
      // Becoming stable cannot be aborted, so it is checked like a write.
      if (isReached && course.release.cleared && !(await this.isGoalCurrent(stage))) {
        if (this.isOutdated) return stage;
        continue;
      }
      const situation = {
        spec: rollout.spec,
        runs: this.runs,
        isReached,
        now: context.clock.now(),
      };
      if (!advance(course, situation)) return stage;
      context.checkpoint.busyAt = situation.now;
    }
    throw new Error("the cluster has not been read");
  }

  private async startDueRuns({ strategy, release }: Stage, isReached: boolean): Promise<void> {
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

  private forgetLeftRuns(): void {
    const { stepRun, backgroundRun } = this.course.release;
    if (!stepRun) delete this.runs.step;
    if (!backgroundRun) delete this.runs.background;
  }

  /** Reads the Rollout and its analyses again, since either may have changed during this visit. */
  private async isGoalCurrent({ goal }: Stage): Promise<boolean> {
    const { context, course, rollout } = this;
    const [stored, runs] = await Promise.all([
      context.objects.get(keyOf(rollout)) as Promise<Rollout | undefined>,
      readRuns(context, course.release),
    ]);
    this.isOutdated =
      stored?.metadata.generation !== rollout.metadata.generation ||
      (stored.status?.requests ?? []).some(({ id }) => !context.checkpoint.handled.includes(id));
    this.runs = runs;
    takeVerdicts(course, runs, context.clock.now());
    this.forgetLeftRuns();
    return !this.isOutdated && isDeepStrictEqual(this.stage?.goal, goal);
  }

  /** Writes nothing if the goal has changed since the move was chosen. */
  private async make(client: KubeClient, stage: Stage, move: Move): Promise<void> {
    const { context, rollout } = this;
    // Before, in case the answer never comes; and after, because that is when the router's lag starts.
    this.stamp(stage, move);
    await context.saveCheckpoint();
    if (this.course.isUnderWay && !(await this.isGoalCurrent(stage))) return;
    this.scene = await perform(client, rollout, this.scene ?? stage.scene, move);
    this.stamp(stage, move);
    if (move.verb === "create") stage.release.progress.at = context.clock.now();
    const reason = move.verb === "setWeight" ? "WeightsSet" : REASONS[move.plural];
    context.record({ type: "Normal", reason, message: move.summary });
  }

  private stamp({ checkpoint, scene, goal }: Stage, move: Move): void {
    const now = this.context.clock.now();
    const serving = selectedBy(scene.stableService) ?? goal.serving;
    checkpoint.busyAt = now;
    if (move.verb === "setWeight" || move.plural === "services") checkpoint.trafficChangedAt = now;
    if (move.object === scene.stableService && serving !== goal.serving)
      checkpoint.stableMovedAt = now;
  }

  /** One split that cannot be written must not keep a bad canary on the others. */
  private async drainOtherSplits(client: KubeClient, stage: Stage): Promise<void> {
    if (wantedWeight(stage) > 0) return;
    for (const move of splitMoves(stage).slice(1)) {
      await this.make(client, stage, move).catch((error: unknown) => {
        if (!(error instanceof KubeError)) throw error;
      });
    }
  }
}

const REASONS = { services: "SelectorSet", replicasets: "ReplicaSetChanged" };

async function obstacleIn(attempt: Promise<unknown>): Promise<Blocked | undefined> {
  try {
    await attempt;
    return undefined;
  } catch (error) {
    if (error instanceof Blocked) return error;
    throw error;
  }
}
