import { DELETION_BLOCKED } from "../../shared/engine/dependents/deletion-job.ts";
import { OBSERVING } from "../../shared/azure/reconcile/observe-only.ts";
import { isAksCluster } from "../../shared/model/cluster-api/aks.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { isEnrolled } from "../../shared/model/cluster-api/enrolment.ts";
import { conditionsOf, type Condition } from "../../shared/model/condition.ts";
import type { Completion } from "../../shared/model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import { ARGO_GROUP } from "../../shared/jobs/rollout/target.ts";

export { pauseOf } from "../../shared/model/pause.ts";

/** Undefined if the condition was observed at an earlier generation. */
export function currentCondition(object: StoredObject, type: string): Condition | undefined {
  const found = conditionsOf(object).find((condition) => condition.type === type);
  return found?.observedGeneration === object.metadata.generation ? found : undefined;
}

/** Whether this is a Cluster whose machines are Slipway's to make, going by its latest run. */
export function makesMachines(object: StoredObject): boolean {
  return conditionsOf(object).some(({ type }) => type === "WorkersReady");
}

/** Whether this is a Cluster that Slipway makes on AKS, and that so has pools and no Machines. */
export function makesPools(object: StoredObject): boolean {
  return makesMachines(object) && isCluster(object) && isAksCluster(object);
}

export function isRollout(object: StoredObject): boolean {
  return object.kind === "Rollout" && keyOf(object).group === ARGO_GROUP;
}

/** Why an object that works as before, such as an AKS infrastructure pool, has yet to be deleted. */
export function deletionBlockerOf(object: StoredObject): Condition | undefined {
  return isEnrolled(object) ? currentCondition(object, DELETION_BLOCKED) : undefined;
}

/** Whether Slipway's latest run only compared Azure with the spec. */
export function isObserved(object: StoredObject): boolean {
  return currentCondition(object, "Ready")?.reason === OBSERVING;
}

export function causeOf({ reason, message }: Pick<Completion, "reason" | "message">): string {
  return message ? `${reason}: ${message}` : reason;
}

/** Drift that Slipway does not repair leaves Ready True, so it is easily missed. */
export function driftWarnings(objects: StoredObject[]): string[] {
  return objects.flatMap((object) => {
    const inSync = currentCondition(object, "InSync");
    if (inSync?.status !== "False") return [];
    return `${describeKey(keyOf(object))} differs from its spec: ${causeOf(inSync)}`;
  });
}
