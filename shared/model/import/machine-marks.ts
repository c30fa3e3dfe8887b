import { isImported, isObserveOnly } from "../annotations.ts";
import type { Manifest, StoredObject } from "../object.ts";

// What the copy of a machine object records of its original, in place of a status.

/** On a Machine or a MachineSet: when its original was created. */
export const CREATED_AT = "machines.slipway.dev/created-at";

/** On a control plane Machine: when its certificates expire, as the source last knew it. */
export const KNOWN_EXPIRY = "machines.slipway.dev/known-certificates-expiry";

/** A copy is as old as its original, so that the order of deletion and `rolloutAfter` stay the same. */
export function createdAtOf({ metadata }: StoredObject): number {
  const original = Date.parse(metadata.annotations?.[CREATED_AT] ?? "");
  return Number.isNaN(original) ? Date.parse(metadata.creationTimestamp) : original;
}

/** A management cluster still runs this Cluster, so Slipway's objects for it are only copies. */
export function isObservedCopy(cluster: Manifest | undefined): boolean {
  return cluster !== undefined && isImported(cluster) && isObserveOnly(cluster);
}
