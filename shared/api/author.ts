import type { ControlPlane } from "../engine/control-plane.ts";
import { CHANGED_BY, withAnnotation } from "../model/annotations.ts";
import type { FindExposure } from "../model/exposure.ts";
import type { Kind } from "../model/kind.ts";
import { describeKey, keyOf, type StoredObject } from "../model/object.ts";
import type { Log } from "../runtime/log.ts";
import { approvedBy, type Write } from "./auth/approval.ts";
import type { Caller } from "./auth/caller.ts";
import { requireRightToWrite } from "./auth/view.ts";
import { StatusError } from "./status.ts";

/** Authorizes a caller's writes, and attributes them to the caller in an annotation and the log. */
export class Author {
  constructor(
    private readonly caller: Caller,
    private readonly kinds: readonly Kind[],
    private readonly log: Log,
    private readonly findExposure?: FindExposure,
  ) {}

  get name(): string {
    return this.caller.name;
  }

  approve(plane: Pick<ControlPlane, "list">, write: Write): Promise<StoredObject> {
    return approvedBy(this.caller, this.kinds, plane, write);
  }

  async authorize(next: StoredObject, previous: StoredObject | undefined): Promise<void> {
    const { caller } = this;
    requireRightToWrite(caller, this.kinds, next, previous);
    if (caller.mayReadSecrets("")) return;
    const exposure = await this.findExposure?.({ next, previous }, (namespace) =>
      caller.mayReadSecrets(namespace),
    );
    if (!exposure) return;
    const namespace = JSON.stringify(exposure.namespace);
    throw new StatusError(
      "Forbidden",
      `${describeKey(keyOf(next))} ${exposure.how}, and so reach the Secrets of namespace ${namespace}, which ${caller.name} may not read; have an admin of that namespace write it over HTTP`,
    );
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
