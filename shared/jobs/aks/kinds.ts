import { credentialsReference } from "../../azure/identity/credentials.ts";
import { identityReferences } from "../../azure/identity/references.ts";
import { Blocked } from "../../engine/blocked.ts";
import type { ManagedKind } from "../../engine/pipeline.ts";
import { DELETION_POLICIES, DELETION_POLICY, OBSERVE_ONLY } from "../../model/annotations.ts";
import {
  ADOPT,
  ADOPT_RESOURCES,
  AKS_API_NAMES,
  AKS_KINDS,
  enrolledControlPlaneKey,
} from "../../model/cluster-api/aks.ts";
import { isEnrolled, MACHINES_FINALIZER } from "../../model/cluster-api/enrolment.ts";
import { storedKind } from "../../model/cluster-api/stored-kinds.ts";
import { clusterNameOf } from "../../model/cluster-membership.ts";
import { fieldColumn, wide } from "../../model/cluster-api/columns.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import type { Column, Reference } from "../../model/kind.ts";
import type { Manifest, StoredObject } from "../../model/object.ts";
import { apiOf } from "./apis.ts";
import { infrastructureJob } from "./cluster/infrastructure-job.ts";
import { privilegeToAdopt, RESOURCE_IDS } from "./control-plane/adoption.ts";
import type { AksServices } from "./control-plane/checkpoint.ts";
import { controlPlaneJob } from "./control-plane/job.ts";
import { controlPlaneStatusSchema, statusOf } from "./control-plane/status-schema.ts";
import { infrastructurePoolKind, machinePoolKind } from "./pools/kinds.ts";
import { clusterPlannedWith } from "./preview/members.ts";

const ENROLMENT = { finalizer: MACHINES_FINALIZER, needsEnrolment: true };
const SWITCH = ["true", "false"];
const CLUSTER_COLUMN: Column<unknown> = {
  name: "Cluster",
  description: "The Cluster that it is part of.",
  value: clusterNameOf,
};

/** The rows of AKS's control planes, infrastructure clusters and pools. Their Templates are only stored. */
export const aksKinds: readonly ManagedKind<AksServices>[] = AKS_API_NAMES.flatMap(
  (api): ManagedKind<AksServices>[] => [
    {
      ...storedKind(AKS_KINDS[api].controlPlane),
      ...ENROLMENT,
      shortNames: api === "managed" ? ["amcp"] : [],
      job: controlPlaneJob,
      status: controlPlaneStatusSchema,
      // Admission reads the first to tell what may still change, and a pool goes on the word of the second.
      reservedStatus: ["aks", "pools"],
      annotations: {
        [ADOPT]: SWITCH,
        [ADOPT_RESOURCES]: RESOURCE_IDS,
        [OBSERVE_ONLY]: SWITCH,
        [DELETION_POLICY]: DELETION_POLICIES,
      },
      columns: [
        CLUSTER_COLUMN,
        ...READY_COLUMNS,
        fieldColumn("Version", "status.version"),
        wide(fieldColumn("Endpoint", "status.controlPlaneEndpoint.host")),
      ],
      references: controlPlaneReferences,
      privilege: privilegeToAdopt,
    },
    {
      ...storedKind(AKS_KINDS[api].infrastructure),
      ...ENROLMENT,
      shortNames: api === "managed" ? ["amc"] : [],
      job: infrastructureJob,
      annotations: { [OBSERVE_ONLY]: SWITCH },
      columns: [
        CLUSTER_COLUMN,
        ...READY_COLUMNS,
        wide(fieldColumn("Endpoint", "spec.controlPlaneEndpoint.host")),
      ],
      references(object) {
        const target = isEnrolled(object) && enrolledControlPlaneKey(object);
        return target ? [{ target, watches: true, informs: true }] : [];
      },
    },
    infrastructurePoolKind(storedKind(AKS_KINDS[api].pool)),
  ],
)
  .concat(machinePoolKind)
  .map((kind) => ({ ...kind, plannedWith: clusterPlannedWith }));

/** It does not watch its Cluster, whose every count would wake it. The Cluster's edits inform it. */
function controlPlaneReferences(controlPlane: Manifest): Reference[] {
  if (!isEnrolled(controlPlane)) return [];
  try {
    const { credentials } = apiOf(controlPlane).accessOf(controlPlane as StoredObject);
    if ("secret" in credentials) return [credentialsReference(credentials)];
    const hasResources = Boolean(statusOf(controlPlane).aks?.resources?.length);
    return identityReferences(controlPlane, credentials.identity, { hasResources });
  } catch (error) {
    // Its job reports the faulty field.
    if (error instanceof Blocked) return [];
    throw error;
  }
}
