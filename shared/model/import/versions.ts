import { appliedVersion } from "../admission/three-way.ts";
import { childOf, sizeOf } from "../field-management/field-set.ts";
import { ownersOf, type Owner } from "../field-management/owners.ts";
import { versionOf } from "../kind.ts";
import { groupOf, type Manifest, type StoredObject } from "../object.ts";

const UNCONVERTED_GROUPS = ["bootstrap.cluster.x-k8s.io", "controlplane.cluster.x-k8s.io"];

/** Cluster API's controllers, which write the version that they were built for. */
const UPSTREAM_MANAGER = /^(manager$|capi-)/;

/** Its kind has other fields in each version, and Slipway stores it as it is written. */
export function isUnconverted({ apiVersion }: Manifest): boolean {
  return UNCONVERTED_GROUPS.includes(groupOf(apiVersion));
}

/**
 * The version of the manifest that an object is kept in, if it shows. That manifest's owner is the
 * one with most of the spec, and not whoever last edited a field.
 */
export function authorsVersion(object: StoredObject): string | undefined {
  const writers = ownersOf(object).filter(
    (owner) => specFieldsOf(owner) > 0 && !UPSTREAM_MANAGER.test(owner.manager),
  );
  const [author] = writers.toSorted((a, b) => specFieldsOf(b) - specFieldsOf(a));
  // After a move to another version, an updater's older entry keeps the fields that did not change.
  const [latest] = writers
    .filter(({ manager }) => manager === author?.manager)
    .toSorted((a, b) => (b.time ?? "").localeCompare(a.time ?? ""));
  const apiVersion =
    author?.operation === "Apply"
      ? author.apiVersion
      : (appliedVersion(object) ?? latest?.apiVersion);
  return typeof apiVersion === "string" ? versionOf(apiVersion) : undefined;
}

function specFieldsOf({ fields }: Owner): number {
  return sizeOf(childOf(fields, "f:spec"));
}
