import { isDeepStrictEqual } from "node:util";
import type { Objects } from "../engine/control-plane.ts";
import type { Admission } from "../model/admission/revise.ts";
import { withoutManagedFields } from "../model/field-management/tracked.ts";
import type { JsonObject } from "../model/json/merge-patch.ts";
import { converted, type Kind } from "../model/kind.ts";
import type { StoredObject } from "../model/object.ts";
import type { Problem } from "../model/problem.ts";
import { sizeErrorOf } from "../store/row-format.ts";
import type { Author } from "./author.ts";
import { metadataOf } from "./preconditions.ts";
import { withAdmittedStatus } from "./status-admission.ts";
import { invalid } from "./status.ts";
import { inVersion, type Collection, type Target } from "./target.ts";

export interface WriteResult {
  object: StoredObject;
  warnings: Problem[];
}

/** One attempt at a write. */
export interface Change {
  /** The whole object as it is asked for, in the request's version. */
  document: JsonObject;
  live: StoredObject | undefined;
  /** Gives the admitted object its owners. Returns `live` if nothing changes. */
  track: (next: StoredObject) => StoredObject;
}

interface SaveOptions {
  dryRun?: boolean;
}

const BEING_DELETED = { path: [], message: "it is being deleted, and this does not stop that" };

/** The checks that every write of a user's passes on its way to the store, whatever its verb. */
export class WritePath {
  constructor(
    private readonly controlPlane: Objects,
    private readonly admission: Admission,
    private readonly author: Author,
  ) {}

  revise(collection: Collection, document: JsonObject, live?: StoredObject): WriteResult {
    const revised = this.admission.revise(inNamespace(collection, document), live);
    if (revised.ok) return { object: revised.next, warnings: revised.warnings };
    const name = live?.metadata.name ?? metadataOf(document)?.["name"];
    throw invalid(collection.kind, typeof name === "string" ? name : "", revised.problems);
  }

  /** Checks an admitted object against its owners and against other objects, and stores it. */
  async write(
    kind: Kind,
    { object: admitted, warnings }: WriteResult,
    { live, track }: Change,
    options: SaveOptions,
  ): Promise<WriteResult> {
    const approved = admitted === live ? live : await this.approve(admitted, live);
    const next = track(approved);
    if (live && admitted !== live) {
      const conflicts = await this.controlPlane.conflicts(admitted, live);
      if (conflicts.length > 0) throw invalid(kind, live.metadata.name, conflicts);
    }
    const findings = await this.review(kind, admitted, live);
    const isDeleting = live?.metadata.deletionTimestamp;
    const advice = isDeleting ? [BEING_DELETED] : await this.controlPlane.advise(admitted);
    const isNoOp = admitted === live && next === live;
    // A change of owners alone leaves the changed-by annotation as it is.
    const object = isNoOp ? live : await this.save(next, live, options, approved !== live);
    return { object, warnings: [...advice, ...findings, ...warnings] };
  }

  /** The changed-by annotation is left alone, so it names the spec's author. */
  async writeStatus(
    target: Target,
    { document, live, track }: Change & { live: StoredObject },
    options: SaveOptions,
  ): Promise<WriteResult> {
    const written = withAdmittedStatus(target.kind, document, inVersion(target, live));
    const status = written && converted(target.kind, written, live.apiVersion)["status"];
    const next = track(written ? await this.approve({ ...live, status }, live) : live);
    const object = next === live ? live : await this.save(next, live, options, false);
    return { object, warnings: [] };
  }

  async writeDeletion(
    marked: StoredObject,
    live: StoredObject,
    options: SaveOptions,
  ): Promise<StoredObject> {
    return this.save(await this.approve(marked, live), live, options);
  }

  /** `previous` itself if the write differed only in a mark of approval, which is put back as it was. */
  private async approve(
    written: StoredObject,
    previous: StoredObject | undefined,
  ): Promise<StoredObject> {
    const object = await this.author.approve(this.controlPlane, { object: written, previous });
    const isUndone = previous && object !== written && isDeepStrictEqual(object, previous);
    return isUndone ? previous : object;
  }

  /** Throws if the kind refuses the object because of other objects. Returns its warnings. */
  private async review(kind: Kind, object: StoredObject, live?: StoredObject): Promise<Problem[]> {
    const { problems, warnings } = await this.controlPlane.review(object, live);
    if (problems.length > 0) throw invalid(kind, object.metadata.name, problems);
    return warnings;
  }

  private async save(
    object: StoredObject,
    previous: StoredObject | undefined,
    { dryRun }: SaveOptions,
    annotate = true,
  ): Promise<StoredObject> {
    await this.author.authorize(object, previous);
    if (object === previous) return previous;
    if (dryRun) {
      const tooLarge = sizeErrorOf(withoutManagedFields(object));
      if (tooLarge) throw tooLarge;
      return object;
    }
    const saved = await this.controlPlane.save(annotate ? this.author.annotate(object) : object);
    this.author.logChange(saved);
    return saved;
  }
}

function inNamespace({ namespace }: Collection, document: JsonObject): JsonObject {
  const metadata = metadataOf(document);
  if (!metadata || metadata["namespace"]) return document;
  return { ...document, metadata: { ...metadata, namespace } };
}
