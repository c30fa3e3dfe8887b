import { CHANGED_BY, withAnnotation } from "../model/annotations.ts";
import type { Kind } from "../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../model/object.ts";
import type { Log } from "../runtime/log.ts";
import type { Caller } from "./auth/caller.ts";
import { requireRightToWrite } from "./auth/view.ts";

/** Authorizes a caller's writes, and attributes them to the caller in an annotation and the log. */
export class Author {
  constructor(
    private readonly caller: Caller,
    private readonly kinds: readonly Kind[],
    private readonly log: Log,
  ) {}

  get name(): string {
    return this.caller.name;
  }

  authorize(object: StoredObject): void {
    requireRightToWrite(this.caller, this.kinds, object);
  }

  annotate(object: StoredObject): StoredObject {
    return withAnnotation(object, CHANGED_BY, this.caller.name);
  }

  logAction(saved: StoredObject, fields: { action: string; request: string }): void {
    const { uid } = saved.metadata;
    const object = describeKey(keyOf(saved));
    this.log.info("action requested", { object, by: this.caller.name, uid, ...fields });
  }

  /** The annotation holds only the latest change; the log holds them all. */
  logChange(saved: StoredObject): void {
    const { uid, generation, resourceVersion, deletionTimestamp } = saved.metadata;
    this.log.info(deletionTimestamp ? "object marked for deletion" : "object changed", {
      object: describeKey(keyOf(saved)),
      by: this.caller.name,
      uid,
      generation,
      resourceVersion,
    });
  }
}
