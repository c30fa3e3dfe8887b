import { isImported } from "../../../model/annotations.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";

// What a machine provider tells Slipway through `status`. docs/clusters.md is the contract.

/** The Kubernetes version of the control plane's oldest machine. */
export function reportedVersion(controlPlane: StoredObject | undefined): string | undefined {
  const version = textAt(controlPlane, "status.version");
  return version && `v${version.replace(/^v/, "")}`;
}

export function countAt(object: Manifest | undefined, path: string): number | undefined {
  const value = valueAt(object, path);
  return typeof value === "number" ? value : undefined;
}

export function hasMachines(object: StoredObject): boolean {
  return valueAt(object, "status.replicas") !== undefined || isImported(object);
}

/** It was imported with its machines, and nothing has counted them yet. */
export function awaitsCount(object: StoredObject): boolean {
  const isGroup = object.kind === "MachineDeployment" || object.kind === "KubeadmControlPlane";
  return isGroup && isImported(object) && valueAt(object, "status.replicas") === undefined;
}

/** A MachinePool that was exported without its status still lists its nodes. */
export function hasNodes(pool: StoredObject): boolean {
  const ids = valueAt(pool, "spec.providerIDList");
  return Boolean(countAt(pool, "status.replicas")) || (Array.isArray(ids) && ids.length > 0);
}

/**
 * Whether some machines are outdated or unavailable. With no status, there are no machines.
 * With `byJoined`, a machine of Slipway's counts as available once it has a Node.
 */
export function isRollingOut(object: StoredObject, { byJoined = false } = {}): boolean {
  const count = (field: string): number | undefined => countAt(object, `status.${field}`);
  const replicas = count("replicas");
  if (replicas === undefined) return false;
  if ((count("observedGeneration") ?? 0) < object.metadata.generation) return true;
  const upToDate = count("upToDateReplicas") ?? count("updatedReplicas") ?? 0;
  const joined = byJoined ? count("joinedReplicas") : undefined;
  const available = joined ?? count("availableReplicas") ?? count("readyReplicas") ?? replicas;
  return upToDate < replicas || available < replicas;
}

/** A pool's counts cannot tell: it may have no nodes, or Nodes that cannot be listed. */
export function isSettled(pool: StoredObject): boolean {
  const ready = conditionsOf(pool).find(({ type }) => type === "Ready");
  return ready?.status === "True" && ready.observedGeneration === pool.metadata.generation;
}
