import { conditionsOf } from "../condition.ts";
import { describeKey, groupOf, keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { ImportRules } from "./rules.ts";

// The objects of Azure Service Operator, through which CAPZ makes some resources. None is stored.

export const RECONCILE_POLICY = "serviceoperator.azure.com/reconcile-policy";

export function isAso({ apiVersion }: Pick<Manifest, "apiVersion">): boolean {
  return groupOf(apiVersion).endsWith(".azure.com");
}

export const asoRules: ImportRules = {
  copy: (copy, original, { cluster }) =>
    isForAso(original, cluster.metadata.name) ? undefined : copy,
  unsettled: ({ objects }) => objects.filter(isAso).flatMap(unreadiness),
};

/** A Secret that ASO has written, or that CAPZ has derived for it from an identity. */
function isForAso({ kind, metadata }: StoredObject, clusterName: string): boolean {
  const { name, ownerReferences: owners = [] } = metadata;
  if (kind !== "Secret" || owners.length === 0) return false;
  return name === `${clusterName}-aso-secret` || owners.every(isAso);
}

export function isSkipped({ metadata }: Manifest): boolean {
  return metadata.annotations?.[RECONCILE_POLICY] === "skip";
}

function unreadiness(object: StoredObject): string[] {
  const ready = conditionsOf(object).find(({ type }) => type === "Ready");
  // ASO only reads one that is skipped, so it has nothing to finish.
  if (isSkipped(object) || ready?.status === "True") return [];
  return [`${describeKey(keyOf(object))} is not Ready (${ready?.reason ?? "it has no status"})`];
}
