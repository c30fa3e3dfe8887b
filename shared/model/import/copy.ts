import { LAST_APPLIED } from "../admission/apply-record.ts";
import { IMPORTED, OBSERVE_ONLY } from "../annotations.ts";
import { isAksControlPlane, isAksInfrastructure } from "../cluster-api/aks.ts";
import { isCluster } from "../cluster-api/cluster.ts";
import { keyOf, type Manifest, type StoredObject } from "../object.ts";
import { AREAS } from "./areas.ts";
import type { SourceCluster } from "./rules.ts";

/** The uid in Slipway of the object that has this uid at the source, if it has been stored. */
export type NewUid = (sourceUid: string) => string | undefined;

/** They say something to the source's own tools, which would be untrue of a copy. */
const LEFT_BEHIND = [
  LAST_APPLIED,
  "clusterctl.cluster.x-k8s.io/block-move",
  // On what is read in an older version: all of it in the newer one, with any bootstrap token.
  "cluster.x-k8s.io/conversion-data",
];

/**
 * What Slipway stores for an object of a management cluster, or undefined if it stays behind.
 * Owners must be stored first: a reference to one that has no new uid is dropped.
 */
export function copyOf(
  original: StoredObject,
  source: SourceCluster,
  newUid: NewUid,
): Manifest | undefined {
  let copy: Manifest | undefined = plainCopy(original, newUid);
  for (const area of AREAS) if (copy && area.copy) copy = area.copy(copy, original, source);
  return copy;
}

/** Whether the object's copy is stored observe-only. Together, these hold the whole cluster still. */
export function isObservedKind(object: Manifest): boolean {
  const key = keyOf(object);
  if (isCluster(object) || key.kind === "AzureCluster") return true;
  return isAksControlPlane(key) || isAksInfrastructure(key);
}

function plainCopy(original: StoredObject, newUid: NewUid): Manifest {
  const { metadata, status: _status, ...content } = original;
  const { name, namespace, labels, uid } = metadata;
  const kept = Object.entries(metadata.annotations ?? {}).filter(
    ([key]) => !LEFT_BEHIND.includes(key),
  );
  const annotations = {
    ...Object.fromEntries(kept),
    [IMPORTED]: uid,
    ...(isObservedKind(original) && { [OBSERVE_ONLY]: "true" }),
  };
  const ownerReferences = (metadata.ownerReferences ?? []).flatMap((owner) => {
    const ownerUid = newUid(owner.uid);
    return ownerUid ? { ...owner, uid: ownerUid } : [];
  });
  return {
    ...content,
    metadata: {
      name,
      namespace,
      ...(labels && { labels }),
      annotations,
      ...(ownerReferences.length > 0 && { ownerReferences }),
    },
  };
}
