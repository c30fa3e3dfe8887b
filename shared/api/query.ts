import type { Paging } from "./reads.ts";
import type { Selectors } from "./selection.ts";
import { parseFieldSelector } from "./selectors/fields.ts";
import { parseLabelSelector } from "./selectors/labels.ts";
import { badRequest } from "./status.ts";
import type { WatchOptions } from "./watch/watch.ts";
import { closest, quote } from "../model/admission/wording.ts";
import type { WriteOptions } from "./writes.ts";

/**
 * Kubernetes clients add these, and the answer is right without them: reads are always current,
 * watches are always short, and validation is always strict.
 */
const IGNORED_PARAMETERS = [
  "fieldManager",
  "fieldValidation",
  "pretty",
  "resourceVersion",
  "timeout",
  "timeoutSeconds",
];

/** List parameters with values that ask for nothing, which any route may therefore ignore. */
const EMPTY_LIST_PARAMETERS = new Set([
  "labelSelector=",
  "fieldSelector=",
  "watch=false",
  "watch=0",
]);

const MAX_SELECTOR_LENGTH = 8192;

/** Refuses every other parameter: ignoring a selector, or `dryrun`, would do the wrong thing. */
export function checkQuery(query: URLSearchParams, understood: readonly string[]): void {
  for (const [name, value] of query) {
    if (understood.includes(name) || IGNORED_PARAMETERS.includes(name)) continue;
    if (EMPTY_LIST_PARAMETERS.has(`${name}=${value}`)) continue;
    const meant = closest(name, understood);
    const advice = meant ? `did you mean "${meant}"?` : "remove it";
    throw badRequest(`the query parameter ${quote(name)} is not supported here; ${advice}`);
  }
}

export function pagingOf(query: URLSearchParams): Paging {
  const limit = single(query, "limit") ?? "0";
  if (!/^\d+$/.test(limit)) throw badRequest(`limit must be a whole number, not ${quote(limit)}`);
  return { limit: Number(limit) || undefined, from: single(query, "continue") || undefined };
}

/** `fields` are those that the field selector may name. */
export function selectorsOf(query: URLSearchParams, fields: readonly string[]): Selectors {
  return {
    labels: parseLabelSelector(selector(query, "labelSelector")),
    fields: parseFieldSelector(selector(query, "fieldSelector"), fields),
  };
}

/** Undefined unless the query asks for a watch. */
export function watchOptionsOf(query: URLSearchParams): WatchOptions | undefined {
  const bookmarks = flag(query, "allowWatchBookmarks");
  if (!flag(query, "watch")) return undefined;
  if (query.get("continue")) throw badRequest("a watch has no pages; remove continue");
  return { resourceVersion: single(query, "resourceVersion") ?? "", bookmarks };
}

export function writeOptionsOf(query: URLSearchParams): WriteOptions {
  const values = query.getAll("dryRun");
  const wrong = values.find((value) => value !== "All");
  if (wrong !== undefined) throw badRequest(`dryRun must be "All", not ${quote(wrong)}`);
  return { dryRun: values.length > 0 };
}

function selector(query: URLSearchParams, name: string): string {
  const text = single(query, name) ?? "";
  if (text.length <= MAX_SELECTOR_LENGTH) return text;
  throw badRequest(`${name} must be at most ${MAX_SELECTOR_LENGTH} characters long`);
}

function flag(query: URLSearchParams, name: string): boolean {
  const value = single(query, name) ?? "false";
  if (/^(true|1)$/i.test(value)) return true;
  if (/^(false|0)$/i.test(value)) return false;
  throw badRequest(`${name} must be true or false, not ${quote(value)}`);
}

function single(query: URLSearchParams, name: string): string | undefined {
  const [value, ...others] = query.getAll(name);
  if (others.length > 0) throw badRequest(`${name} is given more than once; keep only one`);
  return value;
}
