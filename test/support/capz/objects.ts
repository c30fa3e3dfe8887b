import { createHash } from "node:crypto";
import type { Metadata, OwnerReference, StoredObject } from "../../../shared/model/object.ts";

// Objects as a management cluster's API server holds them.

export const CAPI = "cluster.x-k8s.io/v1beta2";
export const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";
export const CLUSTER_NAME = "cluster.x-k8s.io/cluster-name";
export const CREATED = "2025-06-02T09:00:00Z";

/** The uid follows from the kind and the name, so that an owner can be named before it is built. */
export function sourceObject<Content extends object>(
  apiVersion: string,
  kind: string,
  metadata: Metadata,
  content: Content,
): StoredObject & Content {
  const uid = uidOf(kind, metadata);
  const stored = { uid, generation: 1, resourceVersion: "1", creationTimestamp: CREATED };
  return { apiVersion, kind, metadata: { ...metadata, ...stored }, ...content };
}

export function uidOf(kind: string, { namespace, name }: Metadata) {
  const hex = createHash("sha256").update(`${kind}/${namespace}/${name}`).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

type Owner = { apiVersion: string; kind: string; metadata: Metadata };

export function ownedBy({ apiVersion, kind, metadata }: Owner): OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: uidOf(kind, metadata) };
}

export function controlledBy(owner: Owner): OwnerReference {
  return { ...ownedBy(owner), controller: true, blockOwnerDeletion: true };
}

/** Stands for a Cluster in `ownedBy` and `controlledBy`. */
export function clusterNamed(name: string, namespace: string): Owner {
  return { apiVersion: CAPI, kind: "Cluster", metadata: { name, namespace } };
}

/** Conditions that are all True, in the shape of Cluster API's v1beta1. */
export function trueConditions(...types: string[]) {
  return types.map((type) => ({ type, status: "True", lastTransitionTime: CREATED }));
}

/** The same in the shape of v1beta2, which has a reason and a generation. */
export function trueV1beta2Conditions(...types: string[]) {
  return trueConditions(...types).map((condition) => ({
    ...condition,
    reason: condition.type,
    message: "",
    observedGeneration: 1,
  }));
}

export function sourceSecret(metadata: Metadata, values: Record<string, string>, type = "Opaque") {
  const encoded = Object.entries(values).map(([key, value]) => [key, btoa(value)]);
  const data: Record<string, string> = Object.fromEntries(encoded);
  return sourceObject("v1", "Secret", metadata, { type, data });
}

/** CAPZ's tags for a resource that it creates. */
export function capzTags(
  cluster: string,
  { name, role }: { name?: string; role?: string },
  additional: Record<string, string> = {},
): Record<string, string> {
  return {
    ...additional,
    [`sigs.k8s.io_cluster-api-provider-azure_cluster_${cluster}`]: "owned",
    ...(role && { "sigs.k8s.io_cluster-api-provider-azure_role": role }),
    ...(name && { Name: name }),
  };
}
