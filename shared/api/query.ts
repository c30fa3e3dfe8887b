import type { Paging } from "./reads.ts";
import { badRequest } from "./status.ts";
import { closest, quote } from "./wording.ts";
import type { WriteOptions } from "./writes.ts";

/**
 * Kubernetes clients add these, and the answer is right without them: reads are always current,
 * and validation is always strict.
 */
const HARMLESS = [
  "fieldManager",
  "fieldValidation",
  "pretty",
  "resourceVersion",
  "timeout",
  "timeoutSeconds",
];

/** Features that are not served, with the values that do not ask for them. */
const SWITCHED_OFF = new Set(["labelSelector=", "fieldSelector=", "watch=false", "watch=0"]);

/** Refuses every other parameter: ignoring a selector, or `dryrun`, would do the wrong thing. */
export function checkQuery(query: URLSearchParams, understood: readonly string[]): void {
  for (const [name, value] of query) {
    if (understood.includes(name) || HARMLESS.includes(name)) continue;
    if (SWITCHED_OFF.has(`${name}=${value}`)) continue;
    const meant = closest(name, understood);
    const advice = meant ? `did you mean "${meant}"?` : "remove it";
    throw badRequest(`the query parameter ${quote(name)} is not supported here; ${advice}`);
  }
}

export function pagingOf(query: URLSearchParams): Paging {
  const limit = query.get("limit") ?? "0";
  if (!/^\d+$/.test(limit)) throw badRequest(`limit must be a whole number, not ${quote(limit)}`);
  return { limit: Number(limit) || undefined, from: query.get("continue") || undefined };
}

export function writeOptionsOf(query: URLSearchParams): WriteOptions {
  const values = query.getAll("dryRun");
  const wrong = values.find((value) => value !== "All");
  if (wrong !== undefined) throw badRequest(`dryRun must be "All", not ${quote(wrong)}`);
  return { dryRun: values.length > 0 };
}
