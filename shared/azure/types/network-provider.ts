import { matches, type Comparison } from "../reconcile/diff/compare.ts";
import { canonicalCidr } from "../../model/cidr.ts";

/** The version that @azure/arm-network is generated from. */
export const NETWORK_API = "2026-05-01";

/** Microsoft.Network keeps these fields as they were written. It may recase any other. */
const CASE_SENSITIVE = new Set(["description", "requestPath"]);

const comparison: Comparison = { reordered: ["*"], omitsEmpty: true, normalize };

/** What the types of Microsoft.Network have in common. */
export const NETWORK_PROVIDER = { apiVersion: NETWORK_API, comparison };

/** Whether a field of a network resource has the desired value, however Azure spells it. */
export function satisfies(actual: unknown, desired: unknown, field: string): boolean {
  return matches(NETWORK_PROVIDER, actual, desired, field);
}

/** The warning for someone else's VNet or subnet whose ranges differ from the spec's. */
export function describeOtherRanges(wanted: string[], found: string[]): string | undefined {
  if (wanted.length === 0 || satisfies(found, wanted, "ranges")) return undefined;
  return `has ${found.join(", ")}, so cidrBlocks (${wanted.join(", ")}) is ignored`;
}

function normalize(text: string, path: string): string {
  const field = path.slice(path.lastIndexOf(".") + 1);
  if (CASE_SENSITIVE.has(field)) return text;
  if (field.startsWith("location")) return text.replaceAll(" ", "").toLowerCase();
  return (text.includes(":") ? canonicalCidr(text) : text).toLowerCase();
}
