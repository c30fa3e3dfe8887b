import { partName } from "../reconcile/diff/parts.ts";
import type { PlannedResource } from "../reconcile/plan.ts";
import type { CorrectionGate } from "./corrections.ts";

/**
 * CAPZ tags a network resource only when it creates it, so an imported one may lack some of the tags
 * that CAPZ last applied. It gets those only as a correction. One that it has is ours, and is removed
 * once the spec has lost it.
 */
export function withCapzTags(
  resource: PlannedResource,
  applied: Record<string, string>,
  gate: CorrectionGate,
): PlannedResource {
  const { id, desired, inherited = [] } = resource;
  const { tags } = desired;
  if (!tags || Object.keys(applied).length === 0) return resource;
  const isAllowed = ([name, value]: [string, string]): boolean =>
    applied[name] !== value ||
    gate.allows(id, {
      correction: "tags",
      part: partName("tags", name),
      isIn: (actual) => actual.tags?.[name] === value,
      change: `get tag ${name}`,
    });
  const allowed = Object.fromEntries(Object.entries(tags).filter(isAllowed));
  const dropped = Object.keys(applied).filter((name) => !Object.hasOwn(tags, name));
  return {
    ...resource,
    desired: { ...desired, tags: allowed },
    corrected: gate.allowedIn(id),
    inherited: [...inherited, ...dropped.map((name) => partName("tags", name))],
  };
}
