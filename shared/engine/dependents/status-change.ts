import { isDeepStrictEqual } from "node:util";
import { conditionsOf } from "../../model/condition.ts";
import { asStored } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import { isFailing } from "../conditions.ts";
import { TEXT_FIELD } from "../runs/status-text.ts";

const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

/**
 * Whether a run changed its object in a way that other objects could act on. Every change counts,
 * except one to:
 * - a timestamp, or the count of `polls`;
 * - the ids, times and ports that a message quotes, which differ on each retry;
 * - while the object is not Ready, its spec and the lists in its status (resources, operations,
 *   measurements, and conditions that are not failing), which change at each step of its work;
 * - while it is not Ready and not failing, its messages, which describe that step.
 */
export function isMeaningfulChange(before: StoredObject, after: StoredObject): boolean {
  return !isDeepStrictEqual(meaningOf(before), meaningOf(after));
}

function meaningOf(object: StoredObject): unknown {
  const conditions = conditionsOf(object);
  const ready = conditions.find(({ type }) => type === "Ready");
  const isUnready = ready !== undefined && ready.status !== "True";
  const isProgressing = isUnready && !isFailing(ready);
  const keep = (field: string, value: unknown): unknown => {
    if (field === "polls" || (isUnready && field !== "" && Array.isArray(value))) return undefined;
    if (typeof value !== "string") return value;
    if (TIMESTAMP.test(value)) return undefined;
    if (!TEXT_FIELD.test(field)) return value;
    return isProgressing && field !== "reason" ? undefined : withoutIds(value);
  };
  const status = [object.status, ready, ...conditions.filter(isFailing)];
  const kept: unknown = JSON.parse(JSON.stringify(status, keep));
  return asStored({ status: kept, spec: isUnready ? undefined : object["spec"] });
}

/** Drops each word that has four digits or more. */
function withoutIds(text: string): string {
  return text.replaceAll(/[\w.:-]+/g, (word) =>
    word.replaceAll(/\D/g, "").length < 4 ? word : "",
  );
}
