import type { MergeTypes } from "../field-management/merge-types.ts";
import type { Kind } from "../kind.ts";
import { clusterApiTypes } from "./cluster-api.ts";
import { CONDITIONS, under } from "./declare.ts";
import { POD_TYPES } from "./pod.ts";
import { PROVIDER_TYPES } from "./providers.ts";

const CLUSTER_API = { v1beta1: clusterApiTypes("v1beta1"), v1beta2: clusterApiTypes("v1beta2") };

const OTHERS: Record<string, MergeTypes> = {
  Namespace: CONDITIONS,
  Rollout: { "spec.selector": "atomic", ...under("spec.template.spec", POD_TYPES) },
  Infrastructure: { "spec.secretRef": "atomic" },
  WorkloadCluster: CONDITIONS,
  EtcdReadiness: CONDITIONS,
};

/** Gives a kind the list and map types of upstream's CRD, so that an apply merges as it does there. */
export function withMergeTypes<K extends Kind>(kind: K): K {
  const declared = kind.versions.flatMap((version) => {
    const types = typesOf(kind, version);
    return types ? [[version, types] as const] : [];
  });
  return declared.length > 0 ? { ...kind, mergeTypes: Object.fromEntries(declared) } : kind;
}

function typesOf({ group, kind }: Kind, version: string): MergeTypes | undefined {
  if (!group.endsWith("cluster.x-k8s.io")) return OTHERS[kind];
  return PROVIDER_TYPES[kind] ?? CLUSTER_API[version === "v1beta2" ? version : "v1beta1"][kind];
}
