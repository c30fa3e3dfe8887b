import type { EtcdMember, EtcdStatus } from "../../../../kube/etcd.ts";
import type { Settings } from "../../../../model/cluster-api/control-plane-settings.ts";
import type { Condition } from "../../../../model/condition.ts";
import type { Remediation } from "../../machine/remediation.ts";
import type { Unrecorded } from "../../unrecorded/find.ts";

// What the choice of the next step rests on, and the steps that it chooses from.

/** Why something is not ready. */
export interface Obstacle {
  severity: NonNullable<Condition["severity"]>;
  reason: string;
  message: string;
}

/** Upstream's hooks, in the order in which a Machine's deletion stops at them. */
export type Hook = "preDrain" | "preTerminate";

export type { Settings };

export interface Rollout {
  /** How many Machines there may be beyond `replicas`. */
  maxSurge: 0 | 1;
  /** Once this time has come, the Machines that were made before it are outdated. */
  after?: number | undefined;
  /** A Machine is outdated this long before its certificates expire. */
  certificatesMargin?: number | undefined;
}

export interface RetryLimits {
  /** Absent if there is no limit. */
  maxRetry?: number | undefined;
  retryPeriod: number;
  /** A replacement that fails sooner than this after a remediation makes the next one a retry. */
  minHealthyPeriod: number;
}

export interface RemediationRecord {
  machine: string;
  at: number;
  retryCount: number;
  /** How many replacements it calls for, with those that earlier ones still lacked. One if absent. */
  replacements?: number | undefined;
}

export interface ControlPlaneMachine {
  name: string;
  createdAt: number;
  failureDomain: string | undefined;
  settings: Settings;
  /** As the Machine has recorded it. */
  nodeName: string | undefined;
  providerId: string | undefined;
  addresses: string[];
  /** A VM can exist, or be on its way, only once this is true. */
  hasBootstrapData: boolean;
  /** Its VM or its join has failed in a way that needs a person. */
  hasFailed: boolean;
  /** It reports trouble of any kind, which may yet pass. */
  isStuck: boolean;
  /** Why it is marked to be replaced. Absent while it is paused. */
  remediation?: Remediation | undefined;
  /** The remediation that it is the replacement for. */
  replaces?: RemediationRecord | undefined;
  certificatesExpiry?: number | undefined;
  /** It is annotated to go first in a scale-down. */
  isMarked: boolean;
  policy: "delete" | "orphan" | "protect";
  hooks: Hook[];
  /** The annotations of the pre-terminate hooks that others have put on it. */
  otherHooks?: string[];
  deletion?: { since: number; isDrained: boolean } | undefined;
}

export interface ControlPlaneNode {
  name: string;
  providerId: string | undefined;
  /** False once its kubelet has stopped reporting, which makes its pods' status stale. */
  isReporting: boolean;
  hasInternalIp: boolean;
  /** Those of the four static pods that are missing or not Ready. */
  unreadyPods: string[];
  /** What its etcd member says of itself, or why it could not be asked. */
  etcd: EtcdStatus | { failure: string };
}

/** What the workload cluster says. */
export interface Survey {
  nodes: ControlPlaneNode[];
  /** Absent if no member could be asked. */
  members: EtcdMember[] | undefined;
}

/** What else there is of this cluster. Each list has names. */
export interface Surroundings {
  /** Control plane Machines that this control plane did not make. */
  foreignMachines: string[];
  /** VMs with the cluster's tag that none of Slipway's Machines records. */
  unrecordedVms: { name: string; isControlPlane: boolean }[];
  /** Live VMs and Nodes of any role that no Machine records. */
  unrecorded?: Unrecorded[];
  /** The first Machine has gone, but its AzureMachine has not. */
  hasLeftoverInitializer: boolean;
  /** Asked only until the cluster is initialised. */
  answeringEndpoint?: string | undefined;
  /** The endpoint's host, if Slipway cannot resolve it and so cannot tell what is there. */
  unresolvedHost?: string | undefined;
  /** What to set up, if that host is a private cluster's. */
  privateAdvice?: string | undefined;
}

export interface Facts {
  now: number;
  replicas: number;
  settings: Settings;
  rollout: Rollout;
  retryLimits: RetryLimits;
  lastRemediation?: RemediationRecord | undefined;
  isTemplateMissing?: boolean | undefined;
  /** Absent until the AzureCluster is ready, and the Cluster has its endpoint. */
  failureDomains: string[] | undefined;
  isClusterDeleting: boolean;
  /** The Cluster says that some control plane has initialised it. */
  wasClusterInitialized: boolean;
  initializer: string | undefined;
  isInitialized: boolean;
  /** Oldest first. */
  machines: ControlPlaneMachine[];
  /** Or why the cluster could not be asked. */
  survey: Survey | { failure: string };
  /** Costs calls to Azure, so it is absent until a step asks for it. */
  surroundings?: Surroundings | undefined;
}

export type Step =
  | { action: "none" }
  /** `polls` is false where a change to an object, or else the resync, ends the wait. */
  | { action: "wait"; obstacle: Obstacle; polls: boolean }
  | { action: "readSurroundings" }
  | {
      action: "initialize" | "join";
      failureDomain: string | undefined;
      replaces?: RemediationRecord;
    }
  /** `remediation` is present if it goes for being unhealthy, and is stored first. */
  | { action: "deleteMachine"; machine: string; remediation?: RemediationRecord }
  | { action: "moveLeader"; from: string; to: EtcdMember }
  /** `through` is the Node whose member is asked to do it. */
  | { action: "removeMember"; member: EtcdMember; through: string; machine?: string }
  | { action: "release"; machine: string; hooks: Hook[] };

export function progress(reason: string, message: string, { polls = true } = {}): Step {
  return { action: "wait", obstacle: { severity: "Info", reason, message }, polls };
}

export function warning(reason: string, message: string): Step {
  return { action: "wait", obstacle: { severity: "Warning", reason, message }, polls: true };
}

/** Only a person can end this wait. */
export function refusal(reason: string, message: string): Step {
  return { action: "wait", obstacle: { severity: "Error", reason, message }, polls: false };
}
