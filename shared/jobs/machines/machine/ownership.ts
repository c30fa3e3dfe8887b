import { clusterKeyOf } from "../../../kube/managed-cluster.ts";
import { isName } from "../../../model/admission/metadata.ts";
import { MACHINES_FINALIZER } from "../../../model/cluster-api/enrolment.ts";
import type { Reference } from "../../../model/kind.ts";
import { groupOf } from "../../../model/object.ts";
import type { Manifest, Metadata, OwnerReference, StoredObject } from "../../../model/object.ts";

export function controllerOf({ metadata }: Manifest): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller);
}

/** Another operator may control a worker too. Only Cluster API's own kinds run one on its behalf. */
export function clusterApiControllerOf(object: Manifest): OwnerReference | undefined {
  const controller = controllerOf(object);
  const isClusterApi = /(^|\.)cluster\.x-k8s\.io$/.test(groupOf(controller?.apiVersion ?? ""));
  return isClusterApi ? controller : undefined;
}

/** By name and not by uid, so that objects applied from an export are found, and not made twice. */
export function isControlledBy(object: Manifest, owner: Manifest): boolean {
  const controller = controllerOf(object);
  return controller?.kind === owner.kind && controller.name === owner.metadata.name;
}

export function controllerReference({ apiVersion, kind, metadata }: StoredObject): OwnerReference {
  const { name, uid } = metadata;
  return { apiVersion, kind, name, uid, controller: true, blockOwnerDeletion: true };
}

/** The metadata of a new object that is enrolled from birth. */
export function childMetadata(owner: StoredObject, name: string): Metadata {
  return {
    name,
    namespace: owner.metadata.namespace,
    finalizers: [MACHINES_FINALIZER],
    ownerReferences: [controllerReference(owner)],
  };
}

/** What no other object controls is enrolled by its Cluster, and counts towards its status. */
export function clusterReferences(object: Manifest): Reference[] {
  const target = clusterKeyOf(object);
  if (clusterApiControllerOf(object) || !isName(target.name)) return [];
  return [{ target, informs: true, reports: true }];
}
