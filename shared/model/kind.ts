import type { z } from "zod";
import type { Action } from "./action.ts";
import type { UnderstoodAnnotations } from "./annotations.ts";
import { keyOf, type Manifest, type ObjectKey, type Stored, type StoredObject } from "./object.ts";
import type { Problem } from "./problem.ts";
import { providerKind } from "./provider-kinds.ts";

/** The one way in which an object depends on another. The target need not exist. */
export interface Reference {
  target: ObjectKey;
  /** A change to the target wakes the referrer. */
  watches?: boolean;
  /** A change to the referrer wakes the target. */
  informs?: boolean;
  /** The target is in use: its deletion waits until the referrer has gone. */
  protects?: boolean;
  /** Deleting the referrer deletes the target first. */
  owns?: boolean;
  /** The referrer names the target as an owner, and goes once the target of this uid has gone. */
  ownerUid?: string;
}

export interface Findings {
  problems: Problem[];
  warnings: Problem[];
}

/** Where a kind that can be scaled keeps its replicas. Each is a path from the object's root. */
export interface ScalePaths {
  desired: readonly string[];
  /** What stands for `desired` in an object that leaves that out. */
  implied?: readonly string[];
  observed: readonly string[];
  /** The label selector of the replicas, as text. */
  selector: readonly string[];
}

/** A column of `kubectl get`. One with a priority above 0 shows only with `-o wide`. */
export interface Column<Content> {
  name: string;
  description: string;
  priority?: number;
  value(object: Stored<Content>): string | number | boolean | undefined;
}

/** For a kind whose versions have different fields. An object is stored in the version last written. */
export interface Versioning {
  /** By version. */
  schemas: Record<string, z.ZodType>;
  /** The same object, status included, in another of its versions. */
  convert<T extends Manifest>(object: T, version: string): T;
}

/** How far Slipway's own work on an object has come, which is what `--wait` waits for. */
export interface Completion {
  state: "done" | "waiting" | "failed";
  reason: string;
  message?: string | undefined;
}

/**
 * One row of the table of kinds. `Content` is an object's fields beside apiVersion, kind,
 * metadata and status: `{ spec }` for most kinds. Every function here is pure.
 */
export interface Kind<Content = unknown> {
  group: string;
  /** The served versions, the preferred one first. */
  versions: readonly [string, ...string[]];
  kind: string;
  plural: string;
  shortNames?: readonly string[];
  namespaced: boolean;
  /** At another version, in a provider's group, or spelt nearly alike, it is a provider's kind. */
  sharesName?: boolean;
  /** Checks the shape, refuses unknown fields and corrects spellings such as `tcp`. */
  schema: z.ZodType<Content>;
  /** Where it is set, its schemas stand in for `schema`. */
  versioning?: Versioning;
  /** Serves the `status` subresource. Whatever reads a status may rely on this shape. */
  status?: z.ZodType;
  /** The fields of the status that decisions rest on, and that only Slipway may therefore write. */
  reservedStatus?: readonly string[];
  /** The fields of the status in which actions leave requests, so that a change starts a run. */
  wakingStatus?: readonly string[];
  /** The fields of the status that come with this object when it is written. Others are dropped. */
  suppliedStatus?(object: Manifest): readonly string[];
  /** Serves the `scale` subresource. */
  scale?: ScalePaths;
  columns?: readonly Column<Content>[];
  /** Fills in defaults, and keeps what Slipway had filled into the previous version. */
  defaults?(object: Manifest & Content, previous?: Stored<Content>): Manifest & Content;
  /** Rules across fields, and against the previous version. Sees the defaulted object. */
  validate?(object: Manifest & Content, previous?: Stored<Content>): Findings;
  references?(object: Manifest & Content): Reference[];
  annotations?: UnderstoodAnnotations;
  /** Why writing this object takes an admin of all namespaces, if it does. */
  privilege?(object: Manifest & Content): string | undefined;
  /** The whole object is encrypted at rest. */
  secret?: boolean;
  /** Whoever watches this object is also woken by a change to what it watches. */
  relaysChanges?: boolean;
  /** Set on kinds that Slipway reconciles, and removed once the object is cleaned up. */
  finalizer?: string;
  /** For a kind whose verdict is final: the change by which `reconcile` asks for a new one. */
  restart?(object: Stored<Content>, now: number): StoredObject;
  /** The status to store with an edit that outdates the old one, though it is no new generation. */
  statusAfter?(object: Stored<Content>, previous: Stored<Content>): object | undefined;
  /** By name. Each is served as `POST …/NAME/ACTION`, and as a command. */
  actions?: Readonly<Record<string, Action<Content>>>;
  /** For a kind where the Ready condition alone does not say so. Of the current generation only. */
  completion?(object: Stored<Content>): Completion;
}

/** Its row in the table or, for a provider's kind that has none, one that is made for it. */
export function findKind<K extends Kind>(
  kinds: readonly K[],
  { group, kind }: Pick<ObjectKey, "group" | "kind">,
): K | undefined {
  const row = kinds.find((candidate) => candidate.kind === kind && candidate.group === group);
  // What a table adds to its rows, such as a job, is optional.
  return row ?? (providerKind(kinds, { group, kind, version: "v1beta1" }) as K | undefined);
}

/** The references that an object's kind declares for it. */
export function declaredReferences(kinds: readonly Kind[], object: Manifest): Reference[] {
  return findKind(kinds, keyOf(object))?.references?.(object) ?? [];
}

export function apiVersionOf({ group, versions }: Kind, version: string = versions[0]): string {
  return group ? `${group}/${version}` : version;
}

export function versionOf(apiVersion: string): string {
  return apiVersion.slice(apiVersion.indexOf("/") + 1);
}

export function schemaIn({ schema, versioning }: Kind, version: string): z.ZodType {
  const schemas = versioning?.schemas ?? {};
  return (Object.hasOwn(schemas, version) ? schemas[version] : undefined) ?? schema;
}

/** An object in another apiVersion of its kind. Without `versioning`, only the label changes. */
export function inVersionOf<T extends Manifest>(
  kinds: readonly Kind[],
  object: T,
  apiVersion: string,
): T {
  return converted(findKind(kinds, keyOf(object)), object, apiVersion);
}

/** As `inVersionOf`, for whoever has the kind at hand. */
export function converted<T extends Manifest>(
  kind: Kind | undefined,
  object: T,
  apiVersion: string,
): T {
  if (object.apiVersion === apiVersion) return object;
  const version = versionOf(apiVersion);
  const versioning = kind?.versions.includes(version) ? kind.versioning : undefined;
  return { ...(versioning?.convert(object, version) ?? object), apiVersion };
}
