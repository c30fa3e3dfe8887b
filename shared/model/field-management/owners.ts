import { z } from "zod";
import { isJsonObject } from "../json/merge-patch.ts";
import type { ManagedFieldsEntry, StoredObject } from "../object.ts";
import { isEmpty, unionOf, type FieldSet } from "./field-set.ts";
import { fromFieldsV1, toFieldsV1 } from "./fields-v1.ts";

/** Who makes a write. */
export interface Writer {
  manager: string;
  subresource?: "status" | "scale" | undefined;
  /** A timestamp. */
  time: string;
}

/** An entry of `metadata.managedFields`, with its fields parsed. */
export interface Owner extends Omit<ManagedFieldsEntry, "fieldsType" | "fieldsV1"> {
  fields: FieldSet;
}

export const MAX_MANAGER_LENGTH = 128;
/** Kubernetes' limit, and its name for the older ones together. */
const MAX_UPDATERS = 10;
const ANCIENT_CHANGES = "ancient-changes";

const entriesSchema = z.array(
  z.object({
    manager: z.string().max(MAX_MANAGER_LENGTH).default(""),
    operation: z.enum(["Apply", "Update"]),
    apiVersion: z.string().min(1).max(320),
    time: z.iso.datetime({ offset: true }).nullish(),
    fieldsType: z.literal("FieldsV1"),
    fieldsV1: z.unknown().optional(),
    subresource: z.string().max(256).optional(),
  }),
);

/** Undefined if these are not managed fields. */
export function parseOwners(entries: unknown): Owner[] | undefined {
  const parsed = entriesSchema.safeParse(entries).data;
  if (!parsed) return undefined;
  const owners = new Map<string, Owner>();
  for (const { fieldsType: _, fieldsV1, time, ...entry } of parsed) {
    const fields = fromFieldsV1(fieldsV1 ?? {});
    if (!fields) return undefined;
    const owner = { ...entry, time: time ?? undefined, fields };
    owners.set(identityOf(owner), owner);
  }
  return [...owners.values()];
}

/** None if the object is not tracked. */
export function ownersOf(object: StoredObject | undefined): Owner[] {
  return parseOwners(object?.metadata.managedFields ?? []) ?? [];
}

/** How a client says that tracking should stop. */
export function isReset(entries: unknown): boolean {
  if (!Array.isArray(entries) || entries.length > 1) return false;
  return entries.every((entry) => isJsonObject(entry) && Object.keys(entry).length === 0);
}

/** An applier is the same owner in every version, because each apply replaces its last. */
export function identityOf(owner: Omit<Owner, "fields">): string {
  const { manager, operation, apiVersion, subresource } = owner;
  return JSON.stringify([
    operation,
    manager,
    operation === "Update" && apiVersion,
    subresource || "",
  ]);
}

export function withOwners(object: StoredObject, owners: Owner[]): StoredObject {
  const { managedFields: _, ...metadata } = object.metadata;
  const kept = withFewUpdaters(owners.filter(({ fields }) => !isEmpty(fields)).toSorted(inOrder));
  const managedFields = kept.map(entryOf);
  return { ...object, metadata: kept.length > 0 ? { ...metadata, managedFields } : metadata };
}

function entryOf(owner: Owner): ManagedFieldsEntry {
  const { manager, operation, apiVersion, time, fields, subresource } = owner;
  return {
    manager,
    operation,
    apiVersion,
    ...(time && { time }),
    fieldsType: "FieldsV1",
    fieldsV1: toFieldsV1(fields),
    ...(subresource && { subresource }),
  };
}

function inOrder(a: Owner, b: Owner): number {
  for (const field of ["operation", "time", "manager", "apiVersion", "subresource"] as const) {
    const [first = "", second = ""] = [a[field], b[field]];
    if (first !== second) return first < second ? -1 : 1;
  }
  return 0;
}

/** Folds the oldest updaters into one for each version. `owners` are in order. */
function withFewUpdaters(owners: Owner[]): Owner[] {
  const updaters = owners.filter(({ operation }) => operation === "Update");
  let excess = updaters.length - MAX_UPDATERS;
  if (excess <= 0) return owners;
  const oldest = new Map<string, Owner[]>();
  const isAncient = ({ manager }: Owner): boolean => manager === ANCIENT_CHANGES;
  for (const owner of [...updaters.filter(isAncient), ...updaters.filter((o) => !isAncient(o))]) {
    const group = oldest.get(owner.apiVersion);
    if (!group) oldest.set(owner.apiVersion, [owner]);
    else if (excess-- > 0) group.push(owner);
  }
  const groups = [...oldest].filter(([, group]) => group.length > 1);
  const folded = new Set(groups.flatMap(([, group]) => group));
  const ancient = groups.map(([apiVersion, group]): Owner => {
    const fields = unionOf(group.map((owner) => owner.fields));
    const time = group.at(-1)?.time;
    return { manager: ANCIENT_CHANGES, operation: "Update", apiVersion, time, fields };
  });
  return [...owners.filter((owner) => !folded.has(owner)), ...ancient].toSorted(inOrder);
}
