import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../../model/object.ts";
import { messageOf } from "../../runtime/log.ts";

/** Fails the whole plan, because a plan that left this object out would read as "no changes". */
export class PreviewError extends Error {
  override readonly name = "PreviewError";
  readonly key: ObjectKey;

  constructor(object: StoredObject, cause: unknown) {
    super(`${describeKey(keyOf(object))} cannot be planned: ${messageOf(cause)}`, { cause });
    this.key = keyOf(object);
  }
}

/** Every object that cannot be planned, so that one plan shows all that an edit would break. */
export class PlanError extends Error {
  override readonly name = "PlanError";

  constructor(readonly failures: PreviewError[]) {
    super(failures.map(({ message }) => message).join("; "));
  }
}
