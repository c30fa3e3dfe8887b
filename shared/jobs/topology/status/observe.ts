import { waiting } from "../../../engine/conditions.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { aksKindOf, isAksCluster, isAksControlPlane } from "../../../model/cluster-api/aks.ts";
import { HOW_TO_SWITCH_ON, isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../../model/object.ts";
import { excerpt } from "../../../runtime/text.ts";
import { etcdReadinessKey } from "../cluster-kind.ts";
import type { ConditionState, Observed } from "../checkpoint.ts";
import type { TopologyChanges } from "../reconcile/changes.ts";
import { isRollingOut } from "../reconcile/provider-reports.ts";
import { belongsTo, readReferenced } from "../reconcile/cluster-objects.ts";
import { controlPlaneKey, infrastructureKey } from "../../../model/cluster-api/cluster.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";

/** The longest part of a provider's message that is copied into a condition. */
const MAX_QUOTED_LENGTH = 1000;

/** A provider has not reported, or reports not ready. Slipway cannot end this wait. */
export const PROVIDER_WAIT = "WaitingForProvider";
/** How that reason's message begins if there is a provider. */
export const PROVIDER_REPORTS = "its provider reports";
export const NO_REFERENCE = "NoReference";

const READY: ConditionState = { status: "True", reason: "Ready" };

export async function observeCluster(cluster: Cluster, objects: ObjectReader): Promise<Observed> {
  const { infrastructure, controlPlane } = await readReferenced(cluster, objects);
  if (cluster.spec.topology && infrastructure && !belongsTo(cluster, infrastructure)) {
    const foreign = waiting(
      "NameTaken",
      `${describeKey(keyOf(infrastructure))} is not this Cluster's`,
    );
    return { infrastructure: foreign, controlPlane: foreign };
  }
  const etcd = etcdReadinessKey(cluster);
  const stateOf = (object?: StoredObject): ConditionState | undefined =>
    object && isAksCluster(cluster) ? switchedOffAksState(object) : undefined;
  return {
    etcd: etcd && readyStateOf(etcd, await objects.get(etcd), ["Polling"]),
    infrastructure:
      stateOf(infrastructure) ?? infrastructureState(infrastructureKey(cluster), infrastructure),
    controlPlane:
      stateOf(controlPlane) ?? controlPlaneState(controlPlaneKey(cluster), controlPlane),
    endpoint: endpointOf(infrastructure) ?? endpointOf(controlPlane),
  };
}

/** Whether, with these changes made, a provider has machines to roll or reports a part as not ready. */
export function awaitsProvider({
  infrastructure,
  controlPlane,
  workers,
}: TopologyChanges): boolean {
  const isUnready = (role: "infrastructure" | "controlPlane", object: StoredObject): boolean =>
    object.kind !== "AzureCluster" && providerStateOf("", object, role)?.status === "False";
  return (
    infrastructure.revisions.some(({ next }) => isUnready("infrastructure", next)) ||
    controlPlane.revisions.some(
      ({ next }) => isUnready("controlPlane", next) || isRollingOut(next),
    ) ||
    workers.revisions.some(({ next }) => isRollingOut(next))
  );
}

/** Undefined if another provider reports on the object. With machines on, a part replaces this state. */
function switchedOffAksState(object: StoredObject): ConditionState | undefined {
  if (!aksKindOf(keyOf(object))) return undefined;
  const how = `To switch machines on, ${HOW_TO_SWITCH_ON}`;
  if (isEnrolled(object)) {
    return waiting(
      PROVIDER_WAIT,
      `Machines are off, so Slipway leaves this AKS cluster as it is in Azure. ${how}`,
    );
  }
  const role = isAksControlPlane(keyOf(object)) ? "controlPlane" : "infrastructure";
  if (providerStateOf("", object, role)) return undefined;
  return waiting(
    PROVIDER_WAIT,
    `Machines are off, so Slipway has built nothing for this AKS cluster, and no other provider has reported on it. ${how}`,
  );
}

function infrastructureState(key: ObjectKey | undefined, object?: StoredObject): ConditionState {
  if (!key) return waiting(NO_REFERENCE, "spec.infrastructureRef is not set");
  if (!object || key.kind === "AzureCluster") {
    return readyStateOf(key, object, ["Creating", "Updating", "Waiting"]);
  }
  const name = describeKey(key);
  const noReport = `Slipway makes nothing for ${name}, and no provider has reported on it`;
  return providerStateOf(name, object, "infrastructure") ?? waiting(PROVIDER_WAIT, noReport);
}

/** The Ready state of an object that Slipway reconciles. `progress` lists its in-progress reasons. */
function readyStateOf(
  key: ObjectKey,
  object: StoredObject | undefined,
  progress: string[],
): ConditionState {
  const name = describeKey(key);
  if (!object) return waiting("NotFound", `${name} does not exist`);
  const ready = conditionsOf(object).find(
    (each) => each.type === "Ready" && each.observedGeneration === object.metadata.generation,
  );
  if (!ready) return waiting("Reconciling", `${name} is being reconciled`);
  if (ready.status === "True") return READY;
  const { severity = "Info", reason, message = reason } = ready;
  // Its progress does not wake the Cluster, so a copy of that message would go stale.
  const isProgress = severity === "Info" && progress.includes(reason);
  const detail = isProgress ? `${name} is not ready yet` : `${name}: ${message}`;
  return { status: "False", severity, reason, message: detail };
}

function controlPlaneState(key: ObjectKey | undefined, object?: StoredObject): ConditionState {
  if (!key) return waiting(NO_REFERENCE, "spec.controlPlaneRef is not set");
  const name = describeKey(key);
  if (!object) {
    return waiting("NotFound", `${name} does not exist; apply it, or clear spec.controlPlaneRef`);
  }
  const how =
    key.kind === "KubeadmControlPlane" ? `. To switch machines on, ${HOW_TO_SWITCH_ON}` : "";
  const noReport = `Slipway makes no machines for this Cluster, and no provider has reported through the status of ${name}${how}`;
  return providerStateOf(name, object, "controlPlane") ?? waiting(PROVIDER_WAIT, noReport);
}

/** A provider's condition wins over its ready flags, which stay true once they are set. */
function providerStateOf(
  name: string,
  object: StoredObject,
  role: "infrastructure" | "controlPlane",
): ConditionState | undefined {
  const conditions = conditionsOf(object);
  const [condition] = ["Available", "Ready"].flatMap((type) =>
    conditions.filter((each) => each.type === type),
  );
  const flag = role === "controlPlane" ? "controlPlaneInitialized" : "provisioned";
  const isReady = condition
    ? condition.status === "True"
    : (valueAt(object, "status.ready") ?? valueAt(object, `status.initialization.${flag}`));
  if (isReady === undefined) return undefined;
  if (isReady === true) return READY;
  const detail = excerpt(condition?.message || condition?.reason || "", MAX_QUOTED_LENGTH);
  return waiting(
    PROVIDER_WAIT,
    `${PROVIDER_REPORTS} ${name} as not ready${detail ? `: ${detail}` : ""}`,
  );
}

function endpointOf(object: StoredObject | undefined): Observed["endpoint"] {
  const host = textAt(object, "spec.controlPlaneEndpoint.host");
  const port = valueAt(object, "spec.controlPlaneEndpoint.port");
  const isPort = typeof port === "number" && Number.isInteger(port) && port > 0 && port < 65_536;
  return host && isPort ? { host, port } : undefined;
}
