import { objectName } from "./fields.ts";
import type { Manifest } from "./object.ts";
import type { Problem } from "./problem.ts";

/** "orphan" on an object that is deleted leaves what it made in Azure. "protect" forbids its deletion. */
export const DELETION_POLICY = "slipway.dev/deletion-policy";
export const DELETION_POLICIES = ["delete", "orphan", "protect"];

/** Whether it may not be deleted, by a request or in a cascade. Any kind can be protected. */
export function isProtected({ metadata }: Manifest): boolean {
  return metadata.annotations?.[DELETION_POLICY] === "protect";
}

/** Whether its deletion leaves in Azure what it, and all that it owns, made there. */
export function isOrphaning({ metadata }: Manifest): boolean {
  return metadata.annotations?.[DELETION_POLICY] === "orphan";
}

/** Who made the latest change. The server sets it, and ignores what a client sends for it. */
export const CHANGED_BY = "slipway.dev/changed-by";

/** Lets VMs have wide rights. It holds the object's own NAMESPACE/NAME, so that a copy is not approved. */
export const APPROVED = "slipway.dev/identity-approved";

/** The manifest that a topology last rendered. It tells the topology's fields from other writers'. */
export const LAST_RENDERED = "topology.slipway.dev/last-rendered";

/** In place of an annotation's possible values: it takes the name of an object. */
export const ANY_NAME = "name";

/** In place of an annotation's possible values: its kind checks the value itself. */
export const ANY_TEXT = "text";

/** In place of an annotation's possible values: it takes items separated by commas. */
export interface ListOf {
  item: RegExp;
  /** What an item can be, for the message that refuses another. */
  expected: string;
}

export function listedIn(value = ""): string[] {
  return value.split(",").flatMap((item) => item.trim() || []);
}

/** The annotations under `slipway.dev/` that a kind understands, each with its possible values. */
export type UnderstoodAnnotations = Record<
  string,
  readonly string[] | typeof ANY_NAME | typeof ANY_TEXT | ListOf
>;

export function withAnnotation<T extends Manifest>(object: T, name: string, value: string): T {
  const annotations = { ...object.metadata.annotations, [name]: value };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/**
 * Checks the annotations under `slipway.dev/` against those that a kind understands, with their
 * values. A misspelt one that was ignored could cost someone their network.
 */
export function annotationProblems(
  { kind, metadata }: Manifest,
  understood: UnderstoodAnnotations = {},
): Problem[] {
  return Object.entries(metadata.annotations ?? {}).flatMap(([name, value]) => {
    const values = Object.hasOwn(understood, name) ? understood[name] : undefined;
    const path = ["metadata", "annotations", name];
    if (values === ANY_TEXT || name === IMPORTED) return [];
    if (values === ANY_NAME) {
      return (
        objectName.safeParse(value).error?.issues.map(({ message }) => ({ path, message })) ?? []
      );
    }
    if (values && "item" in values) {
      const wrong = listedIn(value).find((item) => !values.item.test(item));
      if (wrong === undefined) return [];
      return { path, message: `lists ${JSON.stringify(wrong)}, but takes ${values.expected}` };
    }
    if (!name.startsWith("slipway.dev/") || values?.includes(value)) return [];
    if (name === DELETION_POLICY && value === "orphan") {
      const message = `"orphan" means nothing on ${kind} objects, which have nothing to leave behind`;
      return { path, message };
    }
    const known = Object.keys(understood).join(", ") || "none of Slipway's annotations";
    const message = values
      ? `must be ${values.map((each) => `"${each}"`).join(" or ")}`
      : `means nothing on ${kind} objects, which take ${known}`;
    return { path, message };
  });
}

/** "true" on a Cluster or its infrastructure has Slipway report drift, and never write for it. */
export const OBSERVE_ONLY = "slipway.dev/observe-only";

export function isObserveOnly(object: Manifest | undefined): boolean {
  return object?.metadata.annotations?.[OBSERVE_ONLY] === "true";
}

/** On a copy of a management cluster's object: the uid that it has there. Any kind can have it. */
export const IMPORTED = "slipway.dev/imported";

export function isImported({ metadata }: Manifest): boolean {
  return metadata.annotations?.[IMPORTED] !== undefined;
}
