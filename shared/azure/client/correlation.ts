import { createHash, randomUUID } from "node:crypto";

/**
 * ARM copies a request's correlation id into the activity log and into the events that it causes.
 * Slipway's ids start with a hash of the object's uid, to tell the object's writes from others'.
 */
export function newCorrelationId(uid: string): string {
  const prefix = prefixOf(uid);
  return prefix + randomUUID().slice(prefix.length);
}

export function isCorrelatedWith(correlationId: string, uid: string): boolean {
  return correlationId.toLowerCase().startsWith(prefixOf(uid));
}

function prefixOf(uid: string): string {
  const hash = createHash("sha256").update(uid).digest("hex");
  return `${hash.slice(0, 8)}-${hash.slice(8, 12)}`;
}
