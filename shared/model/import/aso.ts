import { conditionsOf } from "../condition.ts";
import { describeKey, groupOf, keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { ImportRules } from "./rules.ts";

// The objects of Azure Service Operator, through which CAPZ makes some resources. None is stored.

export const RECONCILE_POLICY = "serviceoperator.azure.com/reconcile-policy";
const OPERATION = "serviceoperator.azure.com/poller-resume-token";

export function isAso({ apiVersion }: Pick<Manifest, "apiVersion">): boolean {
  return groupOf(apiVersion).endsWith(".azure.com");
}

export const asoRules: ImportRules = {
  copy: (copy, original, { cluster }) =>
    isForAso(original, cluster.metadata.name) ? undefined : copy,
  unsettled: ({ objects }) => objects.filter(isAso).flatMap(unfinishedWork),
};

/** A Secret that ASO has written, or that CAPZ has derived for it from an identity. */
function isForAso({ kind, metadata }: StoredObject, clusterName: string): boolean {
  const { name, ownerReferences: owners = [] } = metadata;
  if (kind !== "Secret" || owners.length === 0) return false;
  return name === `${clusterName}-aso-secret` || owners.every(isAso);
}

function unfinishedWork(object: StoredObject): string[] {
  const { annotations = {} } = object.metadata;
  const name = describeKey(keyOf(object));
  if (OPERATION in annotations) return [`${name} waits for an operation in Azure`];
  // One that is skipped is only read, and is not Ready for a moment whenever it is.
  if (annotations[RECONCILE_POLICY] === "skip") return [];
  const ready = conditionsOf(object).find(({ type }) => type === "Ready");
  return ready?.status === "True" ? [] : [`${name} is not Ready (${ready?.reason ?? "no status"})`];
}
