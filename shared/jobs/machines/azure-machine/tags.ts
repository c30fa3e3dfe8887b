import type { OwnerTag } from "../../../azure/reconcile/ledger/ledger.ts";

const PREFIX = "sigs.k8s.io_cluster-api-provider-azure_";

export const ROLE_TAG = `${PREFIX}role`;

export function ownerTagOf(clusterName: string): OwnerTag {
  const prefix = `${PREFIX}cluster_`;
  return { name: prefix + clusterName, value: "owned", prefix };
}

/** CAPZ's tags. They win over the user's. */
export function tagsFor(
  clusterName: string,
  additional: Record<string, string> | undefined,
  { name, role }: { name: string; role?: string },
): Record<string, string> {
  const owner = ownerTagOf(clusterName);
  return {
    ...additional,
    [owner.name]: owner.value,
    Name: name,
    ...(role && { [ROLE_TAG]: role }),
  };
}
