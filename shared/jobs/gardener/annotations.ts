import type { Manifest } from "../../model/object.ts";

/** What Gardener asks of an extension. It is removed once it has been handled. */
export const OPERATION = "gardener.cloud/operation";
export const OPERATIONS = ["reconcile", "migrate", "restore", "wait-for-state"] as const;
export type Operation = (typeof OPERATIONS)[number];

/** The zone that took over the one subnet, and keeps its names, when workers became zones. */
export const MIGRATED_ZONE = "migration.azure.provider.extensions.gardener.cloud/zone";

export function operationOf({ metadata }: Manifest): Operation | undefined {
  return OPERATIONS.find((operation) => operation === metadata.annotations?.[OPERATION]);
}

/** While this holds, `status.state` is the user's to write, and not Slipway's. */
export function expectsState(object: Manifest): boolean {
  const operation = operationOf(object);
  return operation === "restore" || operation === "wait-for-state";
}
