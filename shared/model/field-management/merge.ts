import { fieldAt } from "../json/json-values.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import type { FieldPath, Problem } from "../problem.ts";
import { listTypeOf, stepOfItem, type ListType } from "./children.ts";
import { typeOfField, typeOfItem, type FieldType } from "./field-type.ts";

/** The live value with the applied one laid over it. Nothing is removed. */
export function merge(live: unknown, applied: unknown, type: FieldType): unknown {
  const listType = listTypeOf(type);
  if (listType && Array.isArray(live) && Array.isArray(applied)) {
    return mergeItems(live, applied, listType, typeOfItem(type));
  }
  if (!isJsonObject(live) || !isJsonObject(applied) || type.declared?.type === "atomic") {
    return applied;
  }
  const fields = new Map(Object.entries(live));
  for (const [name, value] of Object.entries(applied)) {
    fields.set(name, merge(fields.get(name), value, typeOfField(type, name)));
  }
  return Object.fromEntries(fields);
}

/** Kubernetes' order: the applied items come as they were applied, and the others keep their places. */
function mergeItems(
  live: unknown[],
  applied: unknown[],
  listType: ListType,
  itemType: FieldType,
): unknown[] {
  const withStep = (item: unknown): [string, unknown] => [stepOfItem(item, listType), item];
  const liveItems = live.map(withStep);
  const liveByStep = new Map(liveItems);
  const appliedItems = applied.map(withStep);
  const places = new Map(appliedItems.map(([step], place) => [step, place]));
  const shared = [...places.keys()].filter((step) => liveByStep.has(step)).values();

  const merged: unknown[] = [];
  let taken = 0;
  const takeAppliedUpTo = (end: number): void => {
    for (const [step, item] of appliedItems.slice(taken, end)) {
      merged.push(merge(liveByStep.get(step), item, itemType));
    }
    taken = end;
  };
  let awaited = shared.next().value;
  for (const [step, item] of liveItems) {
    const place = places.get(step);
    if (place === undefined) {
      merged.push(item);
    } else if (step === awaited) {
      takeAppliedUpTo(place + 1);
      awaited = shared.next().value;
    }
  }
  takeAppliedUpTo(applied.length);
  return merged;
}

/** The items of an applied value that cannot be told apart, and so cannot be merged. */
export function* keyProblems(
  applied: unknown,
  type: FieldType,
  path: FieldPath = [],
): Generator<Problem> {
  if (!type.declared || type.declared.type === "atomic") return;
  if (isJsonObject(applied)) {
    for (const [name, value] of Object.entries(applied)) {
      yield* keyProblems(value, typeOfField(type, name), [...path, name]);
    }
  }
  const listType = listTypeOf(type);
  if (!listType || !Array.isArray(applied)) return;
  const keys = listType === "set" ? undefined : listType.keys;
  const identity = keys?.join(" and ") ?? "value";
  const seen = new Map<string, number>();
  for (const [index, item] of applied.entries()) {
    const step = stepOfItem(item, listType);
    const first = seen.get(step);
    if (keys?.every((key) => fieldAt(item, [key]) === undefined)) {
      const message = `has no ${identity}, by which server-side apply merges this list; set it`;
      yield { path: [...path, index], message };
    } else if (first !== undefined) {
      const message = `has the same ${identity} as item ${first}; keep only one`;
      yield { path: [...path, index], message };
    }
    seen.set(step, first ?? index);
    yield* keyProblems(item, typeOfItem(type), [...path, index]);
  }
}
