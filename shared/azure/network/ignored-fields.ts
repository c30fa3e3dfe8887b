import type { ArmBody } from "../client/arm.ts";
import { satisfies } from "../reconcile/diff/compare.ts";
import type { PlannedResource } from "../reconcile/plan.ts";
import { subnet } from "../types/subnet.ts";
import { virtualNetwork } from "../types/virtual-network.ts";

/** Names the fields of the spec that someone else's resource does not match, if there are any. */
export function ignoredFieldsOf(
  { unmetFields }: PlannedResource,
  actual: ArmBody | undefined,
): string | undefined {
  const fields = (actual && unmetFields?.(actual)) ?? [];
  if (fields.length === 0) return undefined;
  return `is not this cluster's, so these fields are ignored: ${fields.join(", ")}`;
}

/** Says so if someone else's VNet or subnet has other ranges than the spec. Its own then count. */
export function ignoredRangesOf(
  { type, desired }: PlannedResource,
  actual: ArmBody | undefined,
): string | undefined {
  if (!actual || (type !== virtualNetwork && type !== subnet)) return undefined;
  const [found, wanted] = [actual, desired].map((body) => type.facts?.(body).address);
  if (!wanted || satisfies(found?.split(", "), wanted.split(", "), "ranges")) return undefined;
  return `is not this cluster's, and has ${found}, so cidrBlocks (${wanted}) is ignored`;
}
