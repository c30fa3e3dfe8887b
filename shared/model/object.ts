export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean | undefined;
  blockOwnerDeletion?: boolean | undefined;
}

export interface Metadata {
  name: string;
  /** Absent on kinds that are not namespaced. */
  namespace?: string | undefined;
  labels?: Record<string, string> | undefined;
  annotations?: Record<string, string> | undefined;
  finalizers?: string[] | undefined;
  ownerReferences?: OwnerReference[] | undefined;
}

/** Which fields one manager owns. */
export interface ManagedFieldsEntry {
  manager: string;
  operation: "Apply" | "Update";
  /** The version in which the fields are named. */
  apiVersion: string;
  time?: string | undefined;
  fieldsType: "FieldsV1";
  fieldsV1: Record<string, unknown>;
  subresource?: string | undefined;
}

export interface StoredMetadata extends Metadata {
  uid: string;
  generation: number;
  resourceVersion: string;
  creationTimestamp: string;
  deletionTimestamp?: string | undefined;
  /** Absent while the object is not tracked. */
  managedFields?: ManagedFieldsEntry[] | undefined;
}

/** An object as a user writes it. */
export interface Manifest {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  [field: string]: unknown;
}

/** An object as Slipway keeps it. */
export interface StoredObject extends Manifest {
  metadata: StoredMetadata;
}

/** A stored object whose fields beside `metadata` are known. */
export type Stored<Content> = StoredObject & Content;

/** An object's identity. It has no version: every version of a kind shares one stored object. */
export interface ObjectKey {
  /** Empty for the core group. */
  group: string;
  kind: string;
  /** Empty for kinds that are not namespaced. */
  namespace: string;
  name: string;
}

export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));
}

export function keyOf({ apiVersion, kind, metadata }: Manifest): ObjectKey {
  const { namespace = "", name } = metadata;
  return { group: groupOf(apiVersion), kind, namespace, name };
}

export function sameKey(a: ObjectKey, b: ObjectKey): boolean {
  return (
    a.name === b.name && a.namespace === b.namespace && a.kind === b.kind && a.group === b.group
  );
}

/** For people: `AzureCluster default/demo`. */
export function describeKey({ kind, namespace, name }: ObjectKey): string {
  return namespace ? `${kind} ${namespace}/${name}` : `${kind} ${name}`;
}
