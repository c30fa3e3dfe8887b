import { CHANGED_BY, withAnnotation } from "../model/annotations.ts";
import type { Kind } from "../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../model/object.ts";
import type { Log } from "../runtime/log.ts";
import type { Caller } from "./auth/caller.ts";
import { requireRightToWrite } from "./auth/view.ts";

/** Whoever a write is made for: they must be allowed to make it, and it is put down to them. */
export class Author {
  constructor(
    private readonly caller: Caller,
    private readonly kinds: readonly Kind[],
    private readonly log: Log,
  ) {}

  get name(): string {
    return this.caller.name;
  }

  permit(object: StoredObject): void {
    requireRightToWrite(this.caller, this.kinds, object);
  }

  sign(object: StoredObject): StoredObject {
    return withAnnotation(object, CHANGED_BY, this.caller.name);
  }

  recordAction(saved: StoredObject, fields: { action: string; request: string }): void {
    const { uid } = saved.metadata;
    const object = describeKey(keyOf(saved));
    this.log.info("action requested", { object, by: this.caller.name, uid, ...fields });
  }

  /** The annotation holds only the latest change; the log holds them all. */
  record(saved: StoredObject): void {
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
