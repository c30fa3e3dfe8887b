import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { DELETION_POLICIES, DELETION_POLICY } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { READY_COLUMNS } from "../../../model/condition-columns.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import type { Column, Reference } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { controlPlaneJob } from "./job.ts";
import { RESERVED_STATUS } from "./record.ts";
import { parseSpec } from "./spec.ts";

const columns: Column<unknown>[] = [
  { name: "Cluster", description: "The Cluster that it serves.", value: clusterNameOf },
  field("Initialized", "Whether kubeadm has made the cluster.", "status.initialized"),
  {
    name: "Available",
    description: "Whether the API server answers, and etcd has a quorum.",
    value: (object) => conditionsOf(object).find(({ type }) => type === "Available")?.status,
  },
  field("Desired", "How many Machines are wanted.", "spec.replicas"),
  {
    name: "Replicas",
    description: "How many Machines exist, or where Slipway makes none, how many are wanted.",
    value: (object) => plainAt(object, isEnrolled(object) ? "status.replicas" : "spec.replicas"),
  },
  field("Ready", "How many Machines are Ready.", "status.readyReplicas"),
  field("Updated", "How many Machines match the spec.", "status.updatedReplicas"),
  field("Unavailable", "How many Machines are not available.", "status.unavailableReplicas"),
  field("Version", "The Kubernetes version that is wanted.", "spec.version"),
  ...READY_COLUMNS.slice(1).map((column) => ({ ...column, priority: 1 })),
];

export const controlPlaneKind = enrolledKind(
  {
    ...storedKind("KubeadmControlPlane"),
    annotations: { [DELETION_POLICY]: DELETION_POLICIES },
    reservedStatus: RESERVED_STATUS,
    columns,
    references,
  },
  controlPlaneJob,
);

function references(object: Manifest): Reference[] {
  const cluster = clusterKeyOf(object);
  if (!isEnrolled(object) || !cluster.name) return [];
  const template = parseSpec(object).spec?.template;
  return [
    { target: cluster, informs: true, reports: true },
    ...(template ? [{ target: template, watches: true }] : []),
  ];
}

function field(name: string, description: string, path: string): Column<unknown> {
  return { name, description, value: (object) => plainAt(object, path) };
}

function plainAt(object: unknown, path: string): string | number | boolean | undefined {
  const value = valueAt(object, path);
  const isPlain = ["string", "number", "boolean"].includes(typeof value);
  return isPlain ? (value as string | number | boolean) : undefined;
}
