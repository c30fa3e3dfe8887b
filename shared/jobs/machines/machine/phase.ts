import { Blocked } from "../../../engine/blocked.ts";
import type { Phase, PhaseContext, Pipeline, ReportInput } from "../../../engine/pipeline.ts";
import { nextRetry } from "../../../engine/retry.ts";
import { KubeError } from "../../../kube/client.ts";
import { CLUSTER_NOT_FOUND, permittedCluster } from "../../../kube/managed-cluster.ts";
import { HOLD_REASONS } from "../../../model/cluster-api/enrolment.ts";
import { isOrphaning } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import type { MachineServices } from "../enrolled-kind.ts";
import { absent, isFailure, met, retrying, type State } from "../../../engine/state.ts";
import { orphanIfObserved } from "./adoption.ts";

// What the pipelines of Machines, MachineSets and MachineDeployments have in common.

export interface Progress {
  /** Absent while only a wake-up can give the phase work. */
  dueAt?: number | undefined;
  /** Why the phase could not go on when it last ran. */
  obstacle?: State | undefined;
  failures?: number | undefined;
}

export type Context<Checkpoint> = PhaseContext<MachineServices, Checkpoint>;

/** Does a phase's work, and returns when it is next due, if ever. */
type Work<Checkpoint> = (context: Context<Checkpoint>) => Promise<number | undefined>;

/**
 * A pipeline of one phase. The Cluster checks all its machines at once, so it resyncs only while
 * something stands in its way whose removal may wake nothing.
 */
export function onePhasePipeline<Checkpoint extends Progress>(pipeline: {
  name: string;
  phase: string;
  work: Work<Checkpoint>;
  report: Pipeline<MachineServices, Checkpoint>["report"];
}): Pipeline<MachineServices, Checkpoint> {
  const { name, phase, work, report } = pipeline;
  return {
    name,
    phases: [phaseOf(phase, work)],
    refresh: (checkpoint) => void (checkpoint.dueAt = 0),
    skipsResync: ({ obstacle }) => obstacle === undefined || isHeld(obstacle),
    report,
  };
}

function phaseOf<Checkpoint extends Progress>(
  name: string,
  work: Work<Checkpoint>,
): Phase<MachineServices, Checkpoint> {
  return {
    name,
    dueAt: ({ dueAt }) => dueAt,
    async run(context) {
      const { checkpoint } = context;
      try {
        checkpoint.dueAt = await work(context);
        checkpoint.obstacle = undefined;
        checkpoint.failures = undefined;
        return { outcome: checkpoint.dueAt === undefined ? "Done" : "Waiting" };
      } catch (error) {
        if (!(error instanceof Blocked || error instanceof KubeError)) throw error;
        const { reason, message } = error;
        const severity = error instanceof Blocked ? error.severity : "Warning";
        const retries = error instanceof KubeError || error.retries;
        const retry = retries ? nextRetry(context, checkpoint.failures) : undefined;
        checkpoint.obstacle = { status: "False", severity, reason, message };
        checkpoint.failures = retry?.count;
        checkpoint.dueAt = retry?.at;
        return { outcome: severity === "Error" ? "Failed" : "Waiting", message };
      }
    },
  };
}

/** The gate of a deletion. No Cluster means that nothing may be done in the workload cluster. */
export async function clusterForDeletion(context: Context<unknown>): Promise<Cluster | undefined> {
  await orphanIfObserved(context);
  if (isOrphaning(context.object)) return undefined;
  try {
    return (await permittedCluster(context)).cluster;
  } catch (error) {
    if (error instanceof Blocked && error.reason === CLUSTER_NOT_FOUND) return undefined;
    throw error;
  }
}

/** What stopped the phase: a cause that it knows, or else its timeout or a fault. */
export function obstacleOf({ checkpoint, failedPhases }: ReportInput<Progress>): State | undefined {
  const [failure] = Object.values(failedPhases);
  return failure ? retrying(failure.reason, failure.message) : checkpoint.obstacle;
}

/** Whether Slipway has been told to leave the object alone. */
export function isHeld(obstacle: State | undefined): obstacle is State {
  return obstacle !== undefined && !isFailure(obstacle) && HOLD_REASONS.includes(obstacle.reason);
}

export function pausedState(obstacle: State | undefined): State {
  return isHeld(obstacle) ? met(obstacle.reason, obstacle.message) : absent("NotPaused");
}
