import { identityKind } from "../../azure/identity/kind.ts";
import { identityReferences } from "../../azure/identity/references.ts";
import { ACCEPT_CORRECTIONS, CORRECTION_NAMES } from "../../azure/network/corrections.ts";
import { OBSERVE_ONLY, DELETION_POLICIES, DELETION_POLICY } from "../../model/annotations.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { namespaceKind } from "../../model/core-kinds.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { Kind } from "../../model/kind.ts";
import type { Manifest, ObjectKey } from "../../model/object.ts";
import { SKIP_MACHINE_CHECK } from "../../model/skip-machine-check.ts";
import { OMIT_DEFAULTS, OMITTABLE_DEFAULTS, STANDALONE } from "./annotations.ts";
import { defaultSpec } from "./defaults.ts";
import { withForeignRanges } from "./foreign-ranges.ts";
import { azureClusterSchema, type AzureClusterSpec } from "./schema.ts";
import { azureClusterStatusSchema } from "./status-schema.ts";
import { validateCluster, type DefaultedCluster } from "./validate.ts";

export const azureClusterKind: Kind<{ spec: AzureClusterSpec }> = {
  group: "infrastructure.cluster.x-k8s.io",
  versions: ["v1beta1"],
  kind: "AzureCluster",
  plural: "azureclusters",
  namespaced: true,
  finalizer: "slipway.dev/network",
  schema: azureClusterSchema,
  status: azureClusterStatusSchema,
  // Admission reads it to tell what may still change, and copies foreign ranges into the spec.
  reservedStatus: ["network"],
  columns: [
    ...READY_COLUMNS,
    {
      name: "Location",
      description: "The Azure region.",
      jsonPath: ".spec.location",
      value: ({ spec }) => spec.location,
    },
    {
      name: "Resource Group",
      description: "Where its resources are.",
      jsonPath: ".spec.resourceGroup",
      value: ({ spec }) => spec.resourceGroup,
    },
    {
      name: "Endpoint",
      description: "The API server's host.",
      priority: 1,
      jsonPath: ".spec.controlPlaneEndpoint.host",
      value: ({ spec }) => spec.controlPlaneEndpoint?.host,
    },
    {
      name: "Subscription",
      description: "The Azure subscription.",
      priority: 1,
      jsonPath: ".spec.subscriptionID",
      value: ({ spec }) => spec.subscriptionID,
    },
  ],
  annotations: {
    [STANDALONE]: ["true", "false"],
    [OBSERVE_ONLY]: ["true", "false"],
    [OMIT_DEFAULTS]: OMITTABLE_DEFAULTS,
    [ACCEPT_CORRECTIONS]: CORRECTION_NAMES,
    [DELETION_POLICY]: DELETION_POLICIES,
    [SKIP_MACHINE_CHECK]: ["true", "false"],
  },

  // Admission stores and validates only what it has defaulted, which `Kind` cannot express.
  defaults(cluster, stored) {
    const previous = stored as DefaultedCluster | undefined;
    const spec = defaultSpec(cluster, previous?.spec);
    return { ...cluster, spec: withForeignRanges(spec, previous?.status?.network?.resources) };
  },
  validate: (cluster, previous) =>
    validateCluster(cluster as DefaultedCluster, previous as DefaultedCluster | undefined),

  references: (cluster) =>
    identityReferences(cluster, identityKey(cluster), {
      hasResources: valueAt(cluster, "status.network") !== undefined,
    }),
};

export function identityKey({ metadata, spec }: Manifest & { spec: AzureClusterSpec }): ObjectKey {
  const { name, namespace = metadata.namespace ?? "" } = spec.identityRef;
  return { group: identityKind.group, kind: identityKind.kind, namespace, name };
}

export function namespaceKey({ metadata }: Manifest): ObjectKey {
  const { group, kind } = namespaceKind;
  return { group, kind, namespace: "", name: metadata.namespace ?? "" };
}
