import { ArmError, providerError, retryableError } from "../errors.ts";
import { retryAfter } from "../http.ts";
import type { Operation } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import type { ResourceType } from "../types/resource-type.ts";
import type { Azure, Call } from "./call.ts";

const CONTENTION_SECONDS = 11;

/** `etag` is absent when the resource is. */
export function checkPreconditions({ headers, path }: Call, etag: string | undefined): void {
  const { "if-match": wanted, "if-none-match": unwanted } = headers;
  const matches = (given: string): boolean =>
    etag !== undefined && (given === "*" || given === etag || `W/${given}` === etag);
  if ((!wanted || matches(wanted)) && !(unwanted && matches(unwanted))) return;
  const condition = wanted ? `If-Match ${wanted}` : `If-None-Match ${unwanted}`;
  const message = `${condition} does not hold for ${path}, whose etag is ${etag ?? "absent"}.`;
  throw new ArmError(412, {
    code: "PreconditionFailed",
    message: "A condition of the request does not hold.",
    details: [{ code: "PreconditionFailedEtagMismatch", message }],
  });
}

export function anotherOperation({ name, id, target }: Operation): ArmError {
  const message = `${name} (${id}) is still at work on ${target}.`;
  return providerError(409, "AnotherOperationInProgress", message);
}

/**
 * A top-level resource and its children take one operation at a time. Refuses a call that has to
 * wait, and returns the operations that this one supersedes.
 */
export function checkConcurrentOperations(
  { state, speed }: Azure,
  type: ResourceType,
  id: string,
  action: Operation["action"],
): Operation[] {
  const rootId = rootIdOf(id);
  const superseded: Operation[] = [];
  for (const other of state.running(id)) {
    const covered = same(id, rootId) || same(id, other.target);
    if (covered && action === "write" && other.action === "write") {
      superseded.push(other);
      continue;
    }
    const sibling = !covered && !same(other.target, rootId);
    if (sibling && type.concurrent) continue;
    if (action === "write" && type.whenBusy) throw type.whenBusy(id, rootId);

    const refusal = anotherOperation(other);
    if (!sibling) throw refusal;
    const cause = { code: "RetryableErrorDueToAnotherOperation", message: refusal.message };
    throw retryableError(cause, retryAfter(CONTENTION_SECONDS / speed));
  }
  return superseded;
}
