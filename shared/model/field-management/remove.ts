import { isJsonObject } from "../json/merge-patch.ts";
import { listTypeOf, stepOfItem, type Typed } from "./children.ts";
import { childOf, difference, fieldsAt, fieldSet, isEmpty, NO_FIELDS } from "./field-set.ts";
import type { FieldSet } from "./field-set.ts";
import { hasFreeKeys, typeOfField, typeOfItem, type FieldType } from "./field-type.ts";

/** The value without these fields, and without the maps and lists that this empties. */
export function withoutFields({ value, type }: Typed, fields: FieldSet): unknown {
  if (fields.isMember) return undefined;
  if (isEmpty(fields) || type.declared?.type === "atomic") return value;
  if (Array.isArray(value)) return withoutItems(value, type, fields);
  if (!isJsonObject(value)) return value;
  const all = Object.entries(value);
  const kept = all.flatMap(([name, field]): [string, unknown][] => {
    const typed = { value: field, type: typeOfField(type, name) };
    const rest = withoutFields(typed, childOf(fields, `f:${name}`));
    return rest === undefined ? [] : [[name, rest]];
  });
  return kept.length === 0 && all.length > 0 ? undefined : Object.fromEntries(kept);
}

function withoutItems(list: unknown[], type: FieldType, fields: FieldSet): unknown[] | undefined {
  const listType = listTypeOf(type);
  if (!listType || list.length === 0) return list;
  // An item that stays keeps its keys, whoever owns them.
  const keys = listType === "set" ? NO_FIELDS : fieldsAt(...listType.keys.map((key) => [key]));
  const kept = list
    .map((value) => {
      const ofItem = difference(childOf(fields, stepOfItem(value, listType)), keys);
      return withoutFields({ value, type: typeOfItem(type) }, ofItem);
    })
    .filter((item) => item !== undefined);
  return kept.length > 0 ? kept : undefined;
}

/** The set, and the named fields on the way to its members. Those last only while someone needs them. */
export function withNamedParents(fields: FieldSet, type: FieldType, isNamed = false): FieldSet {
  if (fields.children.size === 0) return fields;
  const namesFields = !hasFreeKeys(type);
  return fieldSet(fields.isMember || isNamed, fields.children, (child, step) =>
    step.startsWith("f:")
      ? withNamedParents(child, typeOfField(type, step.slice(2)), namesFields)
      : withNamedParents(child, typeOfItem(type)),
  );
}
