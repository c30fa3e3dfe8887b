import type { z } from "zod";
import type { Kind, Reference } from "./kind-definition.ts";
import { keyOf, type Manifest, type ObjectKey } from "./object.ts";
import { providerKind } from "./provider-kinds.ts";

export type * from "./kind-definition.ts";

/** Looks a kind up in the table. A Cluster API provider's kind that is not listed gets a generic row. */
export function findKind<K extends Kind>(
  kinds: readonly K[],
  { group, kind }: Pick<ObjectKey, "group" | "kind">,
): K | undefined {
  const row = kinds.find((candidate) => candidate.kind === kind && candidate.group === group);
  // What a table adds to its rows, such as a job, is optional.
  return row ?? (providerKind(kinds, { group, kind, version: "v1beta1" }) as K | undefined);
}

/** The references that an object's kind declares for it. */
export function declaredReferences(kinds: readonly Kind[], object: Manifest): Reference[] {
  return findKind(kinds, keyOf(object))?.references?.(object) ?? [];
}

export function apiVersionOf({ group, versions }: Kind, version: string = versions[0]): string {
  return group ? `${group}/${version}` : version;
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function schemaIn({ schema, versioning }: Kind, version: string): z.ZodType {
  const schemas = versioning?.schemas ?? {};
  return (Object.hasOwn(schemas, version) ? schemas[version] : undefined) ?? schema;
}

/** An object in another apiVersion of its kind. Without `versioning`, only `apiVersion` changes. */
export function inVersionOf<T extends Manifest>(
  kinds: readonly Kind[],
  object: T,
  apiVersion: string,
): T {
  return converted(findKind(kinds, keyOf(object)), object, apiVersion);
}

/** As `inVersionOf`, for a caller that has already looked the kind up. */
export function converted<T extends Manifest>(
  kind: Kind | undefined,
  object: T,
  apiVersion: string,
): T {
  if (object.apiVersion === apiVersion) return object;
  const version = versionOf(apiVersion);
  const versioning = kind?.versions.includes(version) ? kind.versioning : undefined;
  return { ...(versioning?.convert(object, version) ?? object), apiVersion };
}

/** Whether Slipway acts on this object of the kind, or on a new one if none is given. */
export function isReconciled(
  { finalizer, needsEnrolment }: Pick<Kind, "finalizer" | "needsEnrolment">,
  object?: Manifest,
): boolean {
  if (finalizer === undefined) return false;
  return !needsEnrolment || object?.metadata.finalizers?.includes(finalizer) === true;
}
