import type { StoredObject } from "../../../shared/model/object.ts";
import { CLUSTER_NAME, controlledBy, CREATED, ownedBy, sourceObject } from "./objects.ts";

export const RECONCILE_POLICY = "serviceoperator.azure.com/reconcile-policy";

/** The API version of each kind, as CAPZ uses it. */
export const ASO_KINDS = {
  ResourceGroup: "resources.azure.com/v1api20200601",
  VirtualNetwork: "network.azure.com/v1api20201101",
  VirtualNetworksSubnet: "network.azure.com/v1api20201101",
  NatGateway: "network.azure.com/v1api20220701",
  BastionHost: "network.azure.com/v1api20220701",
  ManagedCluster: "containerservice.azure.com/v1api20240901",
  ManagedClustersAgentPool: "containerservice.azure.com/v1api20240901",
};

export type AsoKind = keyof typeof ASO_KINDS;

export interface AsoObjectOptions {
  kind: AsoKind;
  name: string;
  cluster: string;
  /** The object of CAPZ's that made it. */
  controller: StoredObject;
  /** The ASO object that `spec.owner` names. */
  parent?: StoredObject | undefined;
  spec: object;
  /** What Azure holds. */
  body: { id: string; name: string; location?: string; tags?: object; properties?: object };
  /** CAPZ sets `skip` for a resource that it found in Azure without its tag. */
  policy?: "manage" | "skip";
  annotations?: Record<string, string>;
}

/** An object of Azure Service Operator's that has been reconciled. */
export function asoObject(options: AsoObjectOptions): StoredObject {
  const { kind, name, cluster, controller, parent, body, policy = "manage" } = options;
  const metadata = {
    name,
    namespace: controller.metadata.namespace,
    labels: { [CLUSTER_NAME]: cluster },
    annotations: {
      "serviceoperator.azure.com/credential-from": `${cluster}-aso-secret`,
      "serviceoperator.azure.com/operator-namespace": "capz-system",
      "serviceoperator.azure.com/resource-id": body.id,
      [RECONCILE_POLICY]: policy,
      ...options.annotations,
    },
    finalizers: ["serviceoperator.azure.com/finalizer"],
    ownerReferences: [controlledBy(controller), ...(parent ? [ownedBy(parent)] : [])],
  };
  const owner = parent && { owner: { name: parent.metadata.name } };
  const { properties, ...envelope } = body;
  const ready = { type: "Ready", status: "True", reason: "Succeeded", observedGeneration: 1 };
  return sourceObject(ASO_KINDS[kind], kind, metadata, {
    spec: { azureName: body.name, ...owner, ...options.spec },
    status: { ...envelope, ...properties, conditions: [{ ...ready, lastTransitionTime: CREATED }] },
  });
}

/** The ARM api-version that ASO sends for a kind. */
export function armVersionOf(kind: AsoKind) {
  return ASO_KINDS[kind].replace(/.*v1api(\d{4})(\d\d)(\d\d)/, "$1-$2-$3");
}

/** Where CAPZ notes, on an ASO object, the additional tags that it has set. */
export function lastAppliedTags(tags: Record<string, string> = {}): Record<string, string> {
  if (Object.keys(tags).length === 0) return {};
  return { "sigs.k8s.io/cluster-api-provider-azure-last-applied-tags": JSON.stringify(tags) };
}
