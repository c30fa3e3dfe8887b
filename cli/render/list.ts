import { stringify } from "yaml";
import { conditionsOf } from "../../shared/objects/condition.ts";
import type { Kind } from "../../shared/objects/kind.ts";
import type { StoredObject } from "../../shared/objects/object.ts";
import { textAt, valueAt } from "./fields.ts";
import { endpointOf } from "./network.ts";
import { age, escapeCharacter, table } from "./text.ts";

type Columns = Record<string, (object: StoredObject) => string>;

const field =
  (path: string) =>
  (object: StoredObject): string =>
    textAt(object, path);

const COLUMNS_BY_KIND: Record<string, Columns> = {
  AzureCluster: {
    LOCATION: field("spec.location"),
    GROUP: field("spec.resourceGroup"),
    ENDPOINT: endpointOf,
  },
  AzureClusterIdentity: { TYPE: field("spec.type"), "CLIENT ID": field("spec.clientID") },
  Cluster: { INFRASTRUCTURE: field("spec.infrastructureRef.name"), PAUSED: field("spec.paused") },
  KubeadmControlPlane: { DESIRED: field("spec.replicas"), VERSION: field("spec.version") },
  MachineDeployment: { CLUSTER: field("spec.clusterName"), DESIRED: field("spec.replicas") },
  Secret: {
    TYPE: field("type"),
    DATA: (secret) => String(Object.keys(valueAt(secret, "data") ?? {}).length),
  },
};

const READINESS: Columns = {
  READY: (object) => readinessOf(object).status,
  REASON: (object) => readinessOf(object).reason,
};

export function renderList(
  kind: Kind,
  objects: StoredObject[],
  { withNamespace, now }: { withNamespace: boolean; now: number },
): string[] {
  const columns: Columns = {
    ...(withNamespace && { NAMESPACE: field("metadata.namespace") }),
    NAME: field("metadata.name"),
    ...(kind.finalizer === undefined ? {} : READINESS),
    ...COLUMNS_BY_KIND[kind.kind],
    AGE: ({ metadata }) => age(metadata.creationTimestamp, now),
  };
  const rows = objects.map((object) => Object.values(columns).map((cell) => cell(object)));
  return table([Object.keys(columns), ...rows]);
}

/** A verdict on an earlier generation says nothing about the spec that is there now. */
function readinessOf(object: StoredObject): { status: string; reason: string } {
  const ready = conditionsOf(object).find(({ type }) => type === "Ready");
  if (object.metadata.deletionTimestamp) return { status: "False", reason: "Deleting" };
  if (ready?.observedGeneration !== object.metadata.generation) {
    return { status: "Unknown", reason: "Reconciling" };
  }
  return { status: ready.status, reason: ready.status === "True" ? "" : ready.reason };
}

/** As kubectl prints it: `azurecluster.infrastructure.cluster.x-k8s.io/demo`. */
export function qualifiedName({ kind, group }: Kind, name: string): string {
  return `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
}

export function renderData(value: unknown, format: "json" | "yaml"): string {
  // YAML 1.1 quotes strings such as "yes", which Kubernetes tools would read as booleans.
  const text =
    format === "json"
      ? JSON.stringify(value, null, 2)
      : stringify(value, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false });
  // Both formats escape the first block of control characters, but only quote the second.
  return text.replace(/\n$/, "").replaceAll(/[\u007f-\u009f]/g, escapeCharacter);
}
