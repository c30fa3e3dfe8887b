import { nameOf } from "../azure/resource-id.ts";
import { isJsonObject } from "../objects/merge-patch.ts";

export interface Difference {
  /** For people: `securityRules[allow_ssh].priority`. */
  field: string;
  /** Absent when Azure lacks it. */
  from?: unknown;
  /** Absent when it is to be removed. */
  to?: unknown;
}

const MAX_LISTED = 10;

export function describeDifferences(differences: Difference[]): string {
  const listed = differences.slice(0, MAX_LISTED).map(describeDifference);
  const more = differences.length - listed.length;
  return [...listed, ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}

function describeDifference({ field, from, to }: Difference): string {
  if (from === undefined) return `${field} missing`;
  if (to === undefined) return `${field} not wanted`;
  return `${field} ${showValue(from)} instead of ${showValue(to)}`;
}

function showValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(showValue).join(", ")}]`;
  const id = isJsonObject(value) ? value["id"] : value;
  const isId = typeof id === "string" && id.startsWith("/subscriptions/");
  return JSON.stringify(isId ? nameOf(id) : value);
}
