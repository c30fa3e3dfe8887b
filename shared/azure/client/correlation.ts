import { createHash, randomUUID } from "node:crypto";

/**
 * ARM copies a request's correlation id into the activity log and into the events that it causes.
 * Ours are GUIDs that start with a mark of the object, so its own writes can be told from others'.
 */
export function newCorrelationId(uid: string): string {
  const mark = markOf(uid);
  return mark + randomUUID().slice(mark.length);
}

export function isCorrelatedWith(correlationId: string, uid: string): boolean {
  return correlationId.toLowerCase().startsWith(markOf(uid));
}

function markOf(uid: string): string {
  const hash = createHash("sha256").update(uid).digest("hex");
  return `${hash.slice(0, 8)}-${hash.slice(8, 12)}`;
}
