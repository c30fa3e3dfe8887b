import { z } from "zod";
import { CLOUDS } from "../azure/client/clouds.ts";
import { identityKind } from "../azure/identity/kind.ts";
import { READY_COLUMNS } from "../model/condition-columns.ts";
import { secretKind } from "../model/core-kinds.ts";
import { namespaceName, objectName, group, list } from "../model/fields.ts";
import { textAt } from "../model/json/json-values.ts";
import type { Kind } from "../model/kind.ts";
import type { Manifest, ObjectKey, Stored } from "../model/object.ts";
import { commonStatus } from "../model/reported-status.ts";
import { addressFindings, addressMapping } from "./addresses.ts";

const CLOUD_NAMES = Object.keys(CLOUDS) as (keyof typeof CLOUDS)[];

const workloadClusterSpec = z.strictObject({
  kubeconfigSecretRef: z
    .strictObject({
      name: objectName.describe("A Secret in this namespace."),
      key: z.string().min(1).optional().describe("Defaults to kubeconfig, or else value."),
    })
    .describe("Where its kubeconfig is."),
  context: z.string().min(1).optional().describe("Defaults to the kubeconfig's current one."),
  identityRef: group("Signs in to AKS with Entra ID, instead of with the kubeconfig's user.", {
    kind: z.literal(identityKind.kind).optional().describe("The only kind there is."),
    name: objectName.describe("The AzureClusterIdentity."),
    namespace: namespaceName.optional().describe("Defaults to this object's namespace."),
  }),
  azureEnvironment: z.enum(CLOUD_NAMES).optional().describe("The cloud of that identity."),
  addresses: list(
    "How to reach servers that templates name by their in-cluster address.",
    20,
    addressMapping,
  ),
});

export type WorkloadClusterSpec = z.infer<typeof workloadClusterSpec>;
export type WorkloadCluster = Stored<{ spec: WorkloadClusterSpec }>;

export const workloadClusterKind: Kind<{ spec: WorkloadClusterSpec }> = {
  group: "slipway.dev",
  versions: ["v1alpha1"],
  kind: "WorkloadCluster",
  plural: "workloadclusters",
  shortNames: ["wc"],
  namespaced: true,
  relaysChanges: true,
  schema: z.strictObject({ spec: workloadClusterSpec.describe("How to reach the cluster.") }),
  status: z.strictObject({
    ...commonStatus,
    server: z.string().optional().describe("The API server that its kubeconfig names."),
    version: z.string().optional().describe("The version of Kubernetes that answered."),
  }),
  columns: [
    ...READY_COLUMNS,
    {
      name: "Server",
      description: "Its API server.",
      jsonPath: ".status.server",
      value: (it) => textAt(it, "status.server"),
    },
    {
      name: "Version",
      description: "Of Kubernetes.",
      jsonPath: ".status.version",
      value: (it) => textAt(it, "status.version"),
    },
  ],
  validate({ spec }) {
    const { problems, warnings } = addressFindings(spec.addresses);
    if (spec.azureEnvironment && !spec.identityRef) {
      const message = "has no effect without identityRef";
      warnings.push({ path: ["spec", "azureEnvironment"], message });
    }
    return { problems, warnings };
  },
  references(cluster) {
    const kubeconfig = { target: kubeconfigKeyOf(cluster), watches: true, protects: true };
    const identity = identityKeyOf(cluster);
    if (!identity) return [kubeconfig];
    // Naming another namespace's identity must not keep that identity from being deleted.
    const protects = identity.namespace === cluster.metadata.namespace;
    return [kubeconfig, { target: identity, watches: true, protects }];
  },
};

type WorkloadClusterManifest = Manifest & { spec: WorkloadClusterSpec };

export function workloadClusterKey({ metadata }: Manifest, name: string): ObjectKey {
  const { group, kind } = workloadClusterKind;
  return { group, kind, namespace: metadata.namespace ?? "", name };
}

export function kubeconfigKeyOf({ metadata, spec }: WorkloadClusterManifest): ObjectKey {
  const { group, kind } = secretKind;
  return { group, kind, namespace: metadata.namespace ?? "", name: spec.kubeconfigSecretRef.name };
}

export function identityKeyOf({ metadata, spec }: WorkloadClusterManifest): ObjectKey | undefined {
  if (!spec.identityRef) return undefined;
  const { name, namespace = metadata.namespace ?? "" } = spec.identityRef;
  return { group: identityKind.group, kind: identityKind.kind, namespace, name };
}
