import { randomUUID } from "node:crypto";
import type { Objects } from "../engine/control-plane.ts";
import { describeProtected } from "../engine/dependents/protection.ts";
import { isProtected } from "../model/annotations.ts";
import { markedForDeletion } from "../model/deletion.ts";
import { mergeApply } from "../model/field-management/apply.ts";
import type { Writer } from "../model/field-management/owners.ts";
import { recordUpdate } from "../model/field-management/update.ts";
import type { Kind } from "../model/kind.ts";
import type { JsonObject } from "../model/json/merge-patch.ts";
import { describeKey, keyOf, type ObjectKey, type StoredObject } from "../model/object.ts";
import { timestamp, type Clock } from "../runtime/clock.ts";
import { ConflictError, retryOnConflict, TooLargeError } from "../store/errors.ts";
import { ActionRefusedError, type ActionCall } from "./action-call.ts";
import { Admission } from "../model/admission/revise.ts";
import { manifestFor, trackerOf, withoutBlankVersion } from "./server-side-apply.ts";
import type { Author } from "./author.ts";
import { withGeneratedName } from "./generate-name.ts";
import type { Edit } from "./bodies/patch-body.ts";
import {
  checkMatchesTarget,
  checkPreconditions,
  metadataOf,
  preconditionsIn,
  type Preconditions,
} from "./preconditions.ts";
import { getStored } from "./reads.ts";
import {
  alreadyExists,
  conflict,
  invalid,
  replaced,
  StatusError,
  tooLargeToStore,
} from "./status.ts";
import { inVersion, type Collection, type Target } from "./target.ts";
import { completeApply } from "../model/admission/three-way.ts";
import { WritePath, type Change, type WriteResult } from "./write-path.ts";

export type { WriteResult };

export interface WriteOptions {
  /** Go through every check, and store nothing. */
  dryRun?: boolean;
  /** Owns the fields that the write sets. Defaults to the author's name. */
  manager?: string;
  subresource?: Writer["subresource"];
}

export interface ApplyOptions extends WriteOptions {
  force: boolean;
}

export interface ActionOutcome {
  object: StoredObject;
  message: string;
  /** The request's id. Absent if nothing was stored. */
  request?: string;
}

/** Carries out a user's writes, from HTTP or from the commands queue. A refusal is a StatusError. */
export class Writes {
  private readonly path: WritePath;

  constructor(
    private readonly controlPlane: Objects,
    kinds: readonly Kind[],
    private readonly clock: Clock,
    private readonly author: Author,
  ) {
    this.path = new WritePath(controlPlane, new Admission(kinds, clock), author);
  }

  async create(
    collection: Collection,
    document: JsonObject,
    options: WriteOptions = {},
  ): Promise<WriteResult> {
    const { kind } = collection;
    checkMatchesTarget(collection, document);
    const named = withGeneratedName(document);
    const admitted = this.path.revise(collection, named);
    const { name } = admitted.object.metadata;
    const change = this.updateTo(kind, named, undefined, options);
    return retryWrite(kind, name, async () => {
      if (await this.controlPlane.get(keyOf(admitted.object))) throw alreadyExists(kind, name);
      return this.path.write(kind, admitted, change, options);
    });
  }

  async replace(
    target: Target,
    document: JsonObject,
    options: WriteOptions = {},
  ): Promise<WriteResult> {
    checkMatchesTarget(target, document);
    const edit: Edit = (live) => {
      const metadata = metadataOf(document);
      if (!metadata) return document;
      // Finalizers are added by controllers, so a manifest that has none is not removing them.
      const finalizers = metadata["finalizers"] ?? metadataOf(live)?.["finalizers"];
      return { ...document, metadata: { ...metadata, finalizers } };
    };
    return this.edit(target, edit, options);
  }

  /** Changes anything but the status. */
  async edit(target: Target, edit: Edit, options: WriteOptions = {}): Promise<WriteResult> {
    return this.update(target, edit, async (edited, live) => {
      const document = completeApply(target.kind, edited, inVersion(target, live));
      const change = this.updateTo(target.kind, document, live, options);
      return this.path.write(
        target.kind,
        this.path.revise(target, document, live),
        change,
        options,
      );
    });
  }

  async editStatus(target: Target, edit: Edit, options: WriteOptions = {}): Promise<WriteResult> {
    return this.update(target, edit, async ({ status }, live) => {
      const document = { ...inVersion(target, live), status };
      const ofStatus = { ...options, subresource: "status" as const };
      const change = this.updateTo(target.kind, document, live, ofStatus);
      return this.path.writeStatus(target, { ...change, live }, options);
    });
  }

  /** Server-side apply. It creates the object if there is none, except through a subresource. */
  async apply(
    target: Target,
    document: JsonObject,
    options: ApplyOptions,
  ): Promise<WriteResult & { isNew: boolean }> {
    const { kind, name } = target;
    checkMatchesTarget(target, document);
    const expected = preconditionsIn(document);
    const manifest = manifestFor(target, document);
    return retryWrite(kind, name, async () => {
      const live = options.subresource
        ? await getStored(this.controlPlane, target)
        : await this.find(target);
      if (live) checkPreconditions(kind, live, expected);
      else if (expected.uid) throw replaced(kind, name);

      const applier = { ...this.writer(options), force: options.force };
      const merged = mergeApply(kind, manifest, live, applier);
      if (!merged.ok) throw invalid(kind, name, merged.problems);
      const change = { document: merged.document, live, track: trackerOf(kind, merged) };
      const { object, warnings } =
        live && options.subresource === "status"
          ? await this.path.writeStatus(target, { ...change, live }, options)
          : await this.path.write(
              kind,
              this.path.revise(target, change.document, live),
              change,
              options,
            );
      return { object: withoutBlankVersion(inVersion(target, object)), warnings, isNew: !live };
    });
  }

  /** Returns the object as it was last stored. It remains for as long as it has finalizers. */
  async delete(
    target: Target,
    preconditions: Preconditions = {},
    options: WriteOptions = {},
  ): Promise<StoredObject> {
    const { kind, name } = target;
    return retryWrite(kind, name, async () => {
      const live = await getStored(this.controlPlane, target);
      checkPreconditions(kind, live, preconditions);
      if (live.metadata.deletionTimestamp) return inVersion(target, live);
      const kept = await this.controlPlane.protectedInCascade(live);
      if (kept.length > 0) throw deletionRefusal(target, live, kept);
      const refusal = await this.controlPlane.deletionRefusal(live);
      if (refusal) throw new ActionRefusedError(target, refusal);
      const marked = markedForDeletion(live, this.clock.now());
      return inVersion(target, await this.path.writeDeletion(marked, live, options));
    });
  }

  /** The kind decides what an action changes, so it skips admission and the changed-by annotation. */
  async act(
    target: Target,
    { name, action, parameters }: ActionCall,
    { dryRun, uid }: WriteOptions & Pick<Preconditions, "uid"> = {},
  ): Promise<ActionOutcome> {
    const { author, clock, controlPlane } = this;
    const id = randomUUID();
    return retryWrite(target.kind, target.name, async () => {
      const live = await getStored(controlPlane, target);
      checkPreconditions(target.kind, live, { uid });
      const result = action.take(live, { id, by: author.name, now: clock.now(), parameters });
      if ("refusal" in result) throw new ActionRefusedError(target, result.refusal);
      if (dryRun || !result.object) return { object: live, message: result.message };
      const object = await controlPlane.save(result.object);
      author.logAction(object, { action: name, request: id });
      return { object, message: result.message, request: id };
    });
  }

  /** `edit` and the answer are in the request's version, and `write` gets the object as stored. */
  private async update(
    target: Target,
    edit: Edit,
    write: (document: JsonObject, live: StoredObject) => Promise<WriteResult>,
  ): Promise<WriteResult> {
    return retryWrite(target.kind, target.name, async () => {
      const live = await getStored(this.controlPlane, target);
      const document = edit(inVersion(target, live));
      checkMatchesTarget(target, document);
      checkPreconditions(target.kind, live, preconditionsIn(document));
      const { object, warnings } = await write(document, live);
      return { object: inVersion(target, object), warnings };
    });
  }

  /** Undefined too for a name that no object can have, so that admission says what is wrong with it. */
  private async find(target: Target): Promise<StoredObject | undefined> {
    return getStored(this.controlPlane, target).catch((error: unknown) => {
      if (error instanceof StatusError && error.reason === "NotFound") return undefined;
      throw error;
    });
  }

  private writer({ manager = this.author.name, subresource }: WriteOptions): Writer {
    return { manager, subresource, time: timestamp(this.clock.now()) };
  }

  private updateTo(
    kind: Kind,
    document: JsonObject,
    live: StoredObject | undefined,
    options: WriteOptions,
  ): Change {
    const track = (next: StoredObject): StoredObject =>
      recordUpdate(kind, { live, requested: document, next }, this.writer(options));
    return { document, live, track };
  }
}

/** The engine writes status at any time, so losing a race is routine and not the client's fault. */
async function retryWrite<T>(kind: Kind, name: string, attempt: () => Promise<T>): Promise<T> {
  try {
    return await retryOnConflict(attempt);
  } catch (error) {
    if (error instanceof ConflictError) throw conflict(kind, name);
    if (error instanceof TooLargeError) throw tooLargeToStore(kind, name, error.message);
    throw error;
  }
}

function deletionRefusal(
  target: Target,
  live: StoredObject,
  kept: ObjectKey[],
): ActionRefusedError {
  const cascade = isProtected(live)
    ? ""
    : `deleting ${describeKey(keyOf(live))} deletes what it owns, and `;
  return new ActionRefusedError(target, cascade + describeProtected(kept));
}
