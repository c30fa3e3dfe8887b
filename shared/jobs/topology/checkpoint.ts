import type { ConditionUpdate } from "../../engine/conditions.ts";

export const INFRASTRUCTURE = "infrastructure-cluster";
export const CONTROL_PLANE = "control-plane";
export const WORKERS = "machine-deployments";
export const STAGES = [INFRASTRUCTURE, CONTROL_PLANE, WORKERS] as const;

export type Stage = (typeof STAGES)[number];
export type Finding = Omit<ConditionUpdate, "type">;

export interface TopologyCheckpoint {
  /** The phases that may still have something to do. */
  pending: Stage[];
  /** What keeps the topology, or its deletion, from being complete. */
  obstacle?: Finding | undefined;
  /** Set while the machine objects that were last rendered have faulty fields. */
  fields?: Finding | undefined;
  /** For an obstacle whose going wakes nobody. */
  retry?: { count: number; at: number } | undefined;
  /** What `update-status` last read of the objects that the Cluster refers to. */
  seen?: Seen;
}

export interface Seen {
  infrastructure: Finding;
  controlPlane: Finding;
  etcd?: Finding | undefined;
  endpoint?: { host: string; port: number } | undefined;
}

export function newCheckpoint(): TopologyCheckpoint {
  return { pending: [...STAGES] };
}

export function refresh(checkpoint: TopologyCheckpoint): void {
  checkpoint.pending = [...STAGES];
  checkpoint.obstacle = undefined;
  if (checkpoint.retry) checkpoint.retry.at = 0;
}

export function waiting(reason: string, message: string): Finding {
  return { status: "False", severity: "Info", reason, message };
}

export const PAUSED_FINDING = waiting("Paused", "the Cluster is paused");
