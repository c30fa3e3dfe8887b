import { groupOf } from "../../../model/object.ts";
import { isProviderGroup } from "../../../model/provider-kinds.ts";

const ADDONS = "addons.cluster.x-k8s.io";

/**
 * Why a class may not use a template, if it may not. A class writes into the namespace of every
 * Cluster that uses it, where its author may have no rights, so it makes only a cluster's parts.
 */
export function templateRefusal(ref: { apiVersion: string; kind: string }): string | undefined {
  const group = groupOf(ref.apiVersion);
  const made = ref.kind.replace(/Template$/, "");
  if (isProviderGroup(group) && group !== ADDONS && !made.endsWith("Identity")) return undefined;
  return `a class cannot make ${made} objects; name a Cluster API provider's template for a cluster, a control plane, a machine or its bootstrap`;
}
