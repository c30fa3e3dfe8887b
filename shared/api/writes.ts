import { randomUUID } from "node:crypto";
import type { Objects } from "../engine/control-plane.ts";
import { markedForDeletion } from "../objects/deletion.ts";
import { apiVersionOf, type Kind } from "../objects/kind.ts";
import { isJsonObject, mergePatch, type JsonObject } from "../objects/merge-patch.ts";
import { keyOf, type Manifest, type StoredObject } from "../objects/object.ts";
import type { Problem } from "../objects/problem.ts";
import { timestamp, type Clock } from "../runtime/clock.ts";
import { ConflictError, retryOnConflict, TooLargeError } from "../store/errors.ts";
import { admit } from "./admission.ts";
import type { Author } from "./author.ts";
import { getObject } from "./reads.ts";
import { firstRevision, nextRevision } from "./revision.ts";
import { alreadyExists, badRequest, conflict, invalid, tooLargeToStore } from "./status.ts";
import type { Collection, Target } from "./target.ts";
import { quote, typeOf } from "./wording.ts";

export interface WriteOptions {
  /** Go through every check, and store nothing. */
  dryRun?: boolean;
}

/** Which object a delete is meant for, in case the name has passed to another since. */
export interface Preconditions {
  uid?: string | undefined;
  resourceVersion?: string | undefined;
}

export interface Written {
  object: StoredObject;
  warnings: Problem[];
}

const BEING_DELETED = { path: [], message: "it is being deleted, and this does not stop that" };

/** What a write means, whichever way it came in. A refusal is a StatusError. */
export class Writes {
  constructor(
    private readonly controlPlane: Objects,
    private readonly kinds: readonly Kind[],
    private readonly clock: Clock,
    private readonly author: Author,
  ) {}

  async create(
    collection: Collection,
    document: JsonObject,
    options: WriteOptions = {},
  ): Promise<Written> {
    const { kind } = collection;
    const { object: admitted, warnings } = this.admit(collection, document);
    const { name } = admitted.metadata;
    const origin = { uid: randomUUID(), creationTimestamp: timestamp(this.clock.now()) };
    const object = firstRevision(kind, admitted, origin);
    return retrying(kind, name, async () => {
      if (await this.controlPlane.get(keyOf(object))) throw alreadyExists(kind, name);
      const advice = await this.controlPlane.advise(object);
      return { object: await this.save(object, options), warnings: [...advice, ...warnings] };
    });
  }

  async replace(
    target: Target,
    document: JsonObject,
    options: WriteOptions = {},
  ): Promise<Written> {
    return this.update(target, document, options, ({ metadata: { finalizers } }) => {
      const metadata = metadataOf(document);
      if (!metadata) return document;
      // Finalizers are added by controllers, so a manifest that has none is not removing them.
      return {
        ...document,
        metadata: { ...metadata, finalizers: metadata["finalizers"] ?? finalizers },
      };
    });
  }

  async patch(target: Target, patch: JsonObject, options: WriteOptions = {}): Promise<Written> {
    return this.update(target, patch, options, (live) => mergePatch(live, patch));
  }

  /** Returns the object as it was last stored. It lives on for as long as it has finalizers. */
  async delete(
    target: Target,
    preconditions: Preconditions = {},
    options: WriteOptions = {},
  ): Promise<StoredObject> {
    const { kind, name } = target;
    return retrying(kind, name, async () => {
      const live = await getObject(this.controlPlane, target);
      const { uid, resourceVersion, deletionTimestamp } = live.metadata;
      const isMeant =
        (preconditions.uid ?? uid) === uid &&
        (preconditions.resourceVersion ?? resourceVersion) === resourceVersion;
      if (!isMeant) throw conflict(kind, name);
      if (deletionTimestamp) return live;
      return this.save(markedForDeletion(live, this.clock.now()), options);
    });
  }

  private async update(
    target: Target,
    request: JsonObject,
    options: WriteOptions,
    change: (live: StoredObject) => JsonObject,
  ): Promise<Written> {
    const { kind, name } = target;
    checkAddress(target, request);
    const expected = expectedVersion(request);
    return retrying(kind, name, async () => {
      const live = await getObject(this.controlPlane, target);
      if (expected && expected !== live.metadata.resourceVersion) throw conflict(kind, name);
      const { object: admitted, warnings } = this.admit(target, change(live), live);
      const next = nextRevision(kind, admitted, live);
      if (live.metadata.deletionTimestamp) warnings.unshift(BEING_DELETED);
      else warnings.unshift(...(await this.controlPlane.advise(next ?? live)));
      return { object: next ? await this.save(next, options) : live, warnings };
    });
  }

  private admit(
    collection: Collection,
    document: JsonObject,
    live?: StoredObject,
  ): { object: Manifest; warnings: Problem[] } {
    checkAddress(collection, document);
    const admission = admit(this.kinds, inNamespace(collection, document), live);
    if (admission.ok) return admission;
    const name = live?.metadata.name ?? metadataOf(document)?.["name"];
    throw invalid(collection.kind, typeof name === "string" ? name : "", admission.problems);
  }

  private async save(object: StoredObject, { dryRun }: WriteOptions): Promise<StoredObject> {
    this.author.permit(object);
    if (dryRun) return object;
    const saved = await this.controlPlane.save(this.author.sign(object));
    this.author.record(saved);
    return saved;
  }
}

/** The engine writes status at any time, so losing a race is routine and not the client's fault. */
async function retrying<T>(kind: Kind, name: string, attempt: () => Promise<T>): Promise<T> {
  try {
    return await retryOnConflict(attempt);
  } catch (error) {
    if (error instanceof ConflictError) throw conflict(kind, name);
    if (error instanceof TooLargeError) throw tooLargeToStore(kind, name, error.message);
    throw error;
  }
}

/** Refuses a document that names another object than the one that it was sent to. */
function checkAddress(address: Collection & { name?: string }, document: JsonObject): void {
  const { kind, version, namespace, name } = address;
  const metadata = metadataOf(document);
  const fields = [
    ["apiVersion", document["apiVersion"], apiVersionOf(kind, version)],
    ["kind", document["kind"], kind.kind],
    ["metadata.namespace", metadata?.["namespace"], namespace],
    ["metadata.name", metadata?.["name"], name],
  ] as const;
  for (const [field, given, addressed] of fields) {
    if (typeof given !== "string" || !given || !addressed || given === addressed) continue;
    throw badRequest(`${field} is ${quote(given)}, but the request is for ${quote(addressed)}`);
  }
}

function inNamespace({ namespace }: Collection, document: JsonObject): JsonObject {
  const metadata = metadataOf(document);
  if (!metadata || metadata["namespace"]) return document;
  return { ...document, metadata: { ...metadata, namespace } };
}

/** Empty when the write is unconditional. */
function expectedVersion(request: JsonObject): string {
  const version = metadataOf(request)?.["resourceVersion"] ?? "";
  if (typeof version === "string") return version;
  throw badRequest(`metadata.resourceVersion must be a string, not ${typeOf(version)}`);
}

function metadataOf({ metadata }: JsonObject): JsonObject | undefined {
  return isJsonObject(metadata) ? metadata : undefined;
}
