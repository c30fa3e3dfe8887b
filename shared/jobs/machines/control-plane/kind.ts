import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { DELETION_POLICIES, DELETION_POLICY } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import type { Column, Reference } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { NEWER_COUNTS, OLDER_COUNTS } from "../machine-set/columns.ts";
import {
  CAUSE_COLUMNS,
  conditionColumn,
  fieldColumn,
  onlyIn,
} from "../../../model/cluster-api/columns.ts";
import { controlPlaneJob } from "./job.ts";
import { RESERVED_STATUS } from "./record.ts";
import { parseSpec } from "./spec.ts";

const initialized = fieldColumn("Initialized", "status.initialized");

const columns: Column<unknown>[] = [
  { name: "Cluster", description: "The Cluster that it serves.", value: clusterNameOf },
  ...onlyIn(
    "v1beta1",
    initialized,
    fieldColumn("API Server Available", "status.ready"),
    ...OLDER_COUNTS,
    fieldColumn("Updated", "status.updatedReplicas"),
    fieldColumn("Unavailable", "status.unavailableReplicas"),
  ),
  ...onlyIn("v1beta2", conditionColumn("Available"), ...NEWER_COUNTS, initialized),
  fieldColumn("Version", "spec.version"),
  ...CAUSE_COLUMNS,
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
