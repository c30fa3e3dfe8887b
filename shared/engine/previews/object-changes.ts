import { isDeepStrictEqual } from "node:util";
import { LAST_APPLIED } from "../../model/admission/apply-record.ts";
import { CHANGED_BY, LAST_RENDERED } from "../../model/annotations.ts";
import { CLASS_FIELDS } from "../../model/import/topology.ts";
import { asStored, fieldAt, textAt } from "../../model/json/json-values.ts";
import { isJsonObject, type JsonObject } from "../../model/json/merge-patch.ts";
import { keyOf, type StoredObject } from "../../model/object.ts";
import type { FieldChange, PreviewedObject } from "../../model/preview.ts";
import { formatPath } from "../../model/problem.ts";

const BOOKKEEPING = new Set([CHANGED_BY, CLASS_FIELDS, LAST_RENDERED, LAST_APPLIED]);

/** A write as a plan shows it, or undefined if only bookkeeping changes. Both share an apiVersion. */
export function previewWrite(
  live: StoredObject | undefined,
  next: StoredObject,
): PreviewedObject | undefined {
  if (!live) return { action: "create", ...identityOf(next), body: visibleFields(next) };
  const changes = changesBetween(visibleFields(live), visibleFields(next), "");
  return changes.length > 0 ? { action: "change", ...identityOf(next), changes } : undefined;
}

export function previewRemoval(object: StoredObject): PreviewedObject {
  return { action: "delete", ...identityOf(object) };
}

function identityOf(object: StoredObject): Pick<PreviewedObject, "kind" | "namespace" | "name"> {
  const { kind, namespace, name } = keyOf(object);
  return { kind, namespace, name };
}

function visibleFields(object: StoredObject): JsonObject {
  const { apiVersion, kind, metadata, status: _, ...content } = object;
  const { name, namespace, labels = {}, annotations = {}, ownerReferences } = metadata;
  const visible = Object.entries(annotations).filter(([key]) => !BOOKKEEPING.has(key));
  return asStored({
    apiVersion,
    kind,
    metadata: {
      name,
      namespace,
      labels,
      annotations: Object.fromEntries(visible),
      ownerReferences: ownerReferences?.map(({ uid: _uid, ...owner }) => owner),
    },
    ...content,
  });
}

function changesBetween(from: unknown, to: unknown, field: string): FieldChange[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (isJsonObject(from) && isJsonObject(to)) {
    return [...new Set([...Object.keys(from), ...Object.keys(to)])].flatMap((key) => {
      const step = formatPath([key]);
      const inner = field && !step.startsWith("[") ? `${field}.${step}` : field + step;
      return changesBetween(fieldAt(from, [key]), fieldAt(to, [key]), inner);
    });
  }
  const [before, after] = [entriesByName(from), entriesByName(to)];
  if (before && after && keepsOrder([...before.keys()], [...after.keys()])) {
    return [...new Set([...before.keys(), ...after.keys()])].flatMap((name) =>
      changesBetween(before.get(name), after.get(name), `${field}[${name}]`),
    );
  }
  return [{ field, ...(from !== undefined && { from }), ...(to !== undefined && { to }) }];
}

/** A list whose entries each have a name of their own, as subnets, rules and embedded objects do. */
function entriesByName(list: unknown): Map<string, unknown> | undefined {
  if (!Array.isArray(list)) return undefined;
  const entries = new Map<string, unknown>();
  for (const entry of list) {
    const [kind, embedded] = [textAt(entry, "kind"), textAt(entry, "metadata.name")];
    const name = kind && embedded ? `${kind}/${embedded}` : fieldAt(entry, ["name"]);
    if (typeof name !== "string" || entries.has(name)) return undefined;
    entries.set(name, entry);
  }
  return entries;
}

function keepsOrder(before: string[], after: string[]): boolean {
  return isDeepStrictEqual(
    before.filter((name) => after.includes(name)),
    after.filter((name) => before.includes(name)),
  );
}
