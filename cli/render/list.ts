import { Document, visit } from "yaml";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { isReconciled, type Column, type Kind } from "../../shared/model/kind.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { asksForPause } from "../../shared/model/pause.ts";
import { FLEET_COLUMNS } from "../../shared/jobs/topology/cluster-columns.ts";
import { ARGO_GROUP } from "../../shared/jobs/rollout/target.ts";
import { currentCondition, deletionBlockerOf, isObserved, pauseOf } from "./conditions.ts";
import { textAt } from "./fields.ts";
import { endpointOf } from "./network.ts";
import { escapeCharacter, UNSAFE_IN_JSON } from "../../shared/runtime/text.ts";
import { age, table } from "./text.ts";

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
  Cluster: {
    INFRASTRUCTURE: field("spec.infrastructureRef.name"),
    PAUSED: (cluster) => (asksForPause(cluster) ? "true" : ""),
    ...cellsOf(FLEET_COLUMNS as readonly Column<unknown>[]),
  },
  KubeadmControlPlane: { DESIRED: field("spec.replicas"), VERSION: field("spec.version") },
  MachineDeployment: { CLUSTER: field("spec.clusterName"), DESIRED: field("spec.replicas") },
  Secret: {
    TYPE: field("type"),
    DATA: (secret) => String(Object.keys(valueAt(secret, "data") ?? {}).length),
  },
};

const READINESS: Columns = {
  READY: (object) => readinessOf(object).status,
  REASON: reasonOf,
};

export interface ListView {
  withNamespace: boolean;
  now: number;
}

export function renderList(kind: Kind, objects: StoredObject[], view: ListView): string[] {
  return table(listCells(kind, objects, view));
}

/** The titles, and then a row for each object. The last column is the age. */
export function listCells(kind: Kind, objects: StoredObject[], view: ListView): string[][] {
  const { withNamespace, now } = view;
  const anyDeleting = objects.some(({ metadata }) => metadata.deletionTimestamp);
  // Argo's kinds report a phase instead of Ready, and declare a column for it.
  const isArgos = kind.group === ARGO_GROUP;
  // Machine objects and add-ons have a status of Slipway's, and kubectl's columns, once enrolled.
  const hasJob = objects.some((object) => isReconciled(kind, object));
  const isEnrolled = kind.needsEnrolment === true && hasJob;
  const hasReadiness = hasJob && !isArgos && !isEnrolled;
  const columns: Columns = {
    ...(withNamespace && { NAMESPACE: field("metadata.namespace") }),
    NAME: field("metadata.name"),
    ...(hasReadiness ? READINESS : anyDeleting && { STATUS: deletionOf }),
    ...(isArgos || isEnrolled ? declaredColumns(kind) : COLUMNS_BY_KIND[kind.kind]),
    ...(isEnrolled && { REASON: (object) => (isReconciled(kind, object) ? reasonOf(object) : "") }),
    AGE: ({ metadata }) => age(metadata.creationTimestamp, now),
  };
  const rows = objects.map((object) => Object.values(columns).map((cell) => cell(object)));
  return [Object.keys(columns), ...rows];
}

function declaredColumns({ kind, columns = [] }: Kind): Columns {
  // A pool's older columns only repeat its newer ones.
  const repeated = kind === "MachinePool" ? "v1beta1" : "";
  return cellsOf(columns.filter(({ priority, version }) => !priority && version !== repeated));
}

function cellsOf(columns: readonly Column<unknown>[]): Columns {
  return Object.fromEntries(
    columns.map((column) => [
      column.name.toUpperCase(),
      (object: StoredObject) => String(column.value(object) ?? ""),
    ]),
  );
}

function reasonOf(object: StoredObject): string {
  return readinessOf(object).reason;
}

function readinessOf(object: StoredObject): { status: string; reason: string } {
  if (object.metadata.deletionTimestamp) return { status: "False", reason: deletionOf(object) };
  const ready = currentCondition(object, "Ready");
  const status = ready?.status ?? "Unknown";
  const reason = status === "True" && !isObserved(object) ? "" : (ready?.reason ?? "Reconciling");
  return { status, reason: pauseOf(object)?.reason ?? reason };
}

/** `Deleting`, with what holds that up: `Deleting,InUse`. */
function deletionOf(object: StoredObject): string {
  if (!object.metadata.deletionTimestamp) return "";
  const { reason = "Deleting" } =
    pauseOf(object) ?? deletionBlockerOf(object) ?? currentCondition(object, "Ready") ?? {};
  return ["Deleting", "Deleted", "Waiting"].includes(reason) ? "Deleting" : `Deleting,${reason}`;
}

/** As kubectl prints it: `azurecluster.infrastructure.cluster.x-k8s.io/demo`. */
export function qualifiedName({ kind, group }: Kind, name: string): string {
  return `${kind.toLowerCase()}${group && `.${group}`}/${name}`;
}

export function renderData(value: unknown, format: "json" | "yaml"): string {
  const text = format === "json" ? JSON.stringify(value, null, 2) : asYaml(value);
  // Both formats escape only the first block of control characters.
  return text.replace(/\n$/, "").replaceAll(UNSAFE_IN_JSON, escapeCharacter);
}

function asYaml(value: unknown): string {
  // YAML 1.1 quotes strings such as "yes", which Kubernetes tools would read as booleans.
  const document = new Document(value, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      // An escape means something only between double quotes.
      const isUnsafe = typeof node.value === "string" && node.value.search(UNSAFE_IN_JSON) >= 0;
      if (isUnsafe) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0 });
}
