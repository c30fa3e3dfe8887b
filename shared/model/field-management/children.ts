import { canonicalJson } from "../json/canonical-json.ts";
import { fieldAt } from "../json/json-values.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import { ATOMIC, typeOfField, typeOfItem, type FieldType } from "./field-type.ts";
import type { MergeType } from "./merge-types.ts";

export interface Typed {
  value: unknown;
  type: FieldType;
}

export type ListType = Exclude<MergeType, "atomic">;

/** Undefined if the list is one value. */
export function listTypeOf({ declared }: FieldType): ListType | undefined {
  return declared?.type === "atomic" ? undefined : declared?.type;
}

/** The parts of a value that are owned apart, by their steps. Undefined if it is owned whole. */
export function childrenOf({ value, type }: Typed): Map<string, Typed> | undefined {
  if (Array.isArray(value)) return itemsOf(value, type);
  if (!isJsonObject(value) || type.declared?.type === "atomic") return undefined;
  const fields = new Map<string, Typed>();
  for (const name of Object.keys(value)) {
    const field = value[name];
    if (field === undefined || field === null) continue;
    fields.set(`f:${name}`, { value: field, type: typeOfField(type, name) });
  }
  return fields;
}

export function stepOfItem(item: unknown, listType: ListType): string {
  if (listType === "set") return `v:${canonicalJson(item)}`;
  const keys = listType.keys.map((key) => [key, fieldAt(item, [key]) ?? undefined]);
  return `k:${canonicalJson(Object.fromEntries(keys))}`;
}

/** Only an apply refuses items with the same key. Where another write stored some, they are one value. */
function itemsOf(list: unknown[], type: FieldType): Map<string, Typed> | undefined {
  const listType = listTypeOf(type);
  if (!listType) return undefined;
  const itemType = listType === "set" ? ATOMIC : typeOfItem(type);
  const byStep = new Map<string, unknown[]>();
  for (const item of list) {
    const step = stepOfItem(item, listType);
    const same = byStep.get(step);
    if (same) same.push(item);
    else byStep.set(step, [item]);
  }
  const typed = (items: unknown[]): Typed =>
    items.length > 1 ? { value: items, type: ATOMIC } : { value: items[0], type: itemType };
  return new Map([...byStep].map(([step, items]) => [step, typed(items)]));
}
