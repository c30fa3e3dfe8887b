import type { z } from "zod";
import type { Action } from "./action.ts";
import type { UnderstoodAnnotations } from "./annotations.ts";
import type { MergeTypes } from "./field-management/merge-types.ts";
import type { Manifest, ObjectKey, Stored, StoredObject } from "./object.ts";
import type { Problem } from "./problem.ts";

export interface UserWrite {
  object: StoredObject;
  previous: StoredObject | undefined;
  isByAdminOfAll: boolean;
  /** Reads the Clusters of the object's namespace. */
  clusters: () => Promise<Manifest[]>;
}

/** The one way in which an object depends on another. The target need not exist. */
export interface Reference {
  target: ObjectKey;
  /** A change to the target wakes the referrer. */
  watches?: boolean;
  /** A change to the referrer wakes the target. */
  informs?: boolean;
  /** A meaningful change to the referrer's status wakes the target too. */
  reports?: boolean;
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
  /** Where to read the desired count if the object does not set `desired`. */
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
  /** It shows only in this version of the kind. */
  version?: string;
  /** Where the value is read, as in `.spec.location`. A CRD lists only the columns that have this. */
  jsonPath?: string;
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
  /** Providers have kinds of this or a similar name, which must not be refused as mistakes for it. */
  sharesName?: boolean;
  /** With `sharesName`: this row's rules also hold at the versions that it does not list. */
  servesAnyVersion?: boolean;
  /** Checks the shape, refuses unknown fields and corrects spellings such as `tcp`. */
  schema: z.ZodType<Content>;
  /** If set, its schemas are used instead of `schema`. */
  versioning?: Versioning;
  /** By version, where `schema` takes any spec. A field that breaks these only gets a warning. */
  fields?: Readonly<Record<string, z.ZodType>>;
  /** By version: the lists and maps that server-side apply does not merge in the default way. */
  mergeTypes?: Readonly<Record<string, MergeTypes>>;
  /** Serves the `status` subresource. Whatever reads a status may rely on this shape. */
  status?: z.ZodType;
  /** The fields of the status that decisions rest on, and that only Slipway may therefore write. */
  reservedStatus?: readonly string[];
  /** The fields of the status in which actions store requests. A change to them starts a run. */
  wakingStatus?: readonly string[];
  /** The status fields that a user may set in the manifest. Any others are dropped. */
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
  /** Why writing this object over `previous` takes an admin of all namespaces, if it does. */
  privilege?(object: Manifest & Content, previous?: Manifest): string | undefined;
  /** Notes on a user's write what its author may grant, for the runs that later act on the object. */
  approve?(write: UserWrite): Promise<StoredObject>;
  /** Only jobs write objects of this kind. This says why, to a user who tries. */
  readOnly?: string;
  /** The whole object is encrypted at rest. */
  secret?: boolean;
  /** A change to an object that this kind watches also wakes this kind's own watchers. */
  relaysChanges?: boolean;
  /** Set on kinds that Slipway reconciles, and removed once the object is cleaned up. */
  finalizer?: string;
  /**
   * An object is only stored, for another controller, until a job enrols it by adding the finalizer.
   * No run starts for it before that, and no edit takes the finalizer away after.
   */
  needsEnrolment?: boolean;
  /** For a kind whose result is final: the edit by which `slipway reconcile` starts it over. */
  restart?(object: Stored<Content>, now: number): StoredObject;
  /** The status to store together with an edit, if the edit makes the stored status out of date. */
  statusAfter?(object: Stored<Content>, previous: Stored<Content>): object | undefined;
  /** By name. Each is served as `POST …/NAME/ACTION`, and as a command. */
  actions?: Readonly<Record<string, Action<Content>>>;
  /** Overrides the Ready condition for `--wait`. It describes the current generation only. */
  completion?(object: Stored<Content>): Completion;
  /** Where its status differs from a Ready condition that kstatus can follow. False if it cannot at all. */
  kstatus?:
    | false
    | {
        /** The condition that sums it up, in place of Ready. */
        condition?: string;
        /** Why it is never going to be ready, although nothing has failed. */
        deadEnd?: (object: StoredObject, now: number) => Omit<Completion, "state"> | undefined;
      };
}
