import { machineDeploymentVersioning } from "../../../model/cluster-api/deployment-conversion.ts";
import { conditionsOf, type Condition } from "../../../model/condition.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import { readGroupSpec, readMachineSet, type GroupSpec } from "../machine-set/model.ts";

export const REVISION = "machinedeployment.clusters.x-k8s.io/revision";

/** A MachineDeployment's spec, the same in both API versions. */
export interface DeploymentSpec extends GroupSpec {
  isPaused: boolean;
  isOnDelete: boolean;
  maxUnavailable: number;
  /** From this time on, MachineSets that are older count as outdated. */
  rolloutAfter: number | undefined;
  /** How many empty MachineSets are kept. */
  historyLimit: number;
}

/** One of a deployment's MachineSets. */
export interface OwnedSet {
  object: StoredObject;
  name: string;
  spec: GroupSpec;
  revision: number;
  isDeleting: boolean;
  /** Its status describes its current spec. */
  isObserved: boolean;
  ready: Condition | undefined;
}

export function readDeployment(deployment: Manifest): DeploymentSpec {
  const object = machineDeploymentVersioning.convert(deployment, "v1beta2");
  const group = readGroupSpec(object);
  const after = Date.parse(textAt(object, "spec.rollout.after") ?? "");
  const pace = (field: string): unknown =>
    valueAt(object, `spec.rollout.strategy.rollingUpdate.${field}`);
  const maxSurge = Math.ceil(machinesIn(pace("maxSurge") ?? 1, group.replicas));
  const maxUnavailable = Math.floor(machinesIn(pace("maxUnavailable") ?? 0, group.replicas));
  return {
    ...group,
    isPaused: valueAt(object, "spec.paused") === true,
    isOnDelete: textAt(object, "spec.rollout.strategy.type") === "OnDelete",
    maxUnavailable: maxSurge === 0 && maxUnavailable === 0 ? 1 : maxUnavailable,
    rolloutAfter: Number.isNaN(after) ? undefined : after,
    historyLimit: Math.max(0, numberAt(object, "spec.revisionHistoryLimit")),
  };
}

export function readOwnedSet(object: StoredObject): OwnedSet {
  const { name, generation, annotations = {}, deletionTimestamp } = object.metadata;
  return {
    object,
    name,
    spec: readMachineSet(object),
    revision: Number(annotations[REVISION]) || 0,
    isDeleting: deletionTimestamp !== undefined,
    isObserved: numberAt(object, "status.observedGeneration") === generation,
    ready: conditionsOf(object).find(({ type }) => type === "Ready"),
  };
}

/** Zero if the field is absent. */
export function numberAt(object: Manifest, path: string): number {
  const value = valueAt(object, path);
  return typeof value === "number" ? value : 0;
}

function machinesIn(countOrPercentage: unknown, replicas: number): number {
  if (typeof countOrPercentage === "number") return countOrPercentage;
  if (typeof countOrPercentage !== "string") return 0;
  return ((Number.parseInt(countOrPercentage) || 0) * replicas) / 100;
}
