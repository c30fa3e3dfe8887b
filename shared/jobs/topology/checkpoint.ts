import { waiting, type ConditionUpdate } from "../../engine/conditions.ts";
import type { PartStates } from "../../engine/pipeline-part.ts";
import type { Assignment } from "./waves/assignment.ts";

export const INFRASTRUCTURE = "infrastructure-cluster";
export const CONTROL_PLANE = "control-plane";
export const WORKERS = "machine-deployments";
export const PHASES = [INFRASTRUCTURE, CONTROL_PLANE, WORKERS] as const;

export type PhaseName = (typeof PHASES)[number];
export type ConditionState = Omit<ConditionUpdate, "type">;

/** A Cluster's checkpoint. This is a stored format: add fields, never change them. */
export interface TopologyCheckpoint extends PartStates {
  /** The phases that may still have something to do. */
  pending: PhaseName[];
  /** What keeps the topology, or its deletion, from being complete. */
  obstacle?: ConditionState | undefined;
  /** The MachineFieldsValid condition, set while rendered machine objects have invalid fields. */
  fields?: ConditionState | undefined;
  /** When to try again, for an obstacle that can clear without waking the Cluster. */
  retry?: { count: number; at: number } | undefined;
  /** The names of the MachinePools that an upgrade, or a pool's removal, waits for. */
  awaitedPools?: string[] | undefined;
  /** What `update-status` last read of the objects that the Cluster refers to. */
  seen?: Observed;
  /** Only while its class has waves. */
  rendered?: Rendered | undefined;
  hold?: Assignment["hold"];
}

/** Which revision of its class a Cluster's conditions describe. */
export interface Rendered {
  revision: string;
  /** Another provider has yet to roll its machines, or reports a part as not ready. */
  awaitsProvider?: true | undefined;
}

export interface Observed {
  infrastructure: ConditionState;
  controlPlane: ConditionState;
  etcd?: ConditionState | undefined;
  endpoint?: { host: string; port: number } | undefined;
}

export function newCheckpoint(): TopologyCheckpoint {
  return { pending: [...PHASES] };
}

export function refresh(checkpoint: TopologyCheckpoint): void {
  checkpoint.pending = [...PHASES];
  checkpoint.obstacle = undefined;
  if (checkpoint.retry) checkpoint.retry.at = 0;
}

export const PAUSED_STATE = waiting("Paused", "the Cluster is paused");
export const OBSERVED_STATE = waiting("ObserveOnly", "Slipway only observes the Cluster");
