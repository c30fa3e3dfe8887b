import type { Manifest } from "./object.ts";
import type { Problem } from "./problem.ts";

/** "orphan" on an object that is deleted leaves what it made in Azure. */
export const DELETION_POLICY = "slipway.dev/deletion-policy";
export const DELETION_POLICIES = ["delete", "orphan"];

/** Whether its deletion leaves in Azure what it, and all that it owns, made there. */
export function isOrphaning({ metadata }: Manifest): boolean {
  return metadata.annotations?.[DELETION_POLICY] === "orphan";
}

/** Who made the latest change. The server sets it, and ignores what a client sends for it. */
export const CHANGED_BY = "slipway.dev/changed-by";

/** What a topology last asked of an object, which tells its fields from those that others set. */
export const LAST_RENDERED = "topology.slipway.dev/last-rendered";

/**
 * Checks the annotations under `slipway.dev/` against those that a kind understands, with their
 * values. A misspelt one that was ignored could cost someone their network.
 */
export function annotationProblems(
  { kind, metadata }: Manifest,
  understood: Record<string, readonly string[]> = {},
): Problem[] {
  return Object.entries(metadata.annotations ?? {}).flatMap(([name, value]) => {
    const values = Object.hasOwn(understood, name) ? understood[name] : undefined;
    if (!name.startsWith("slipway.dev/") || values?.includes(value)) return [];
    const known = Object.keys(understood).join(", ") || "none of Slipway's annotations";
    const message = values
      ? `must be ${values.map((each) => `"${each}"`).join(" or ")}`
      : `means nothing on ${kind} objects, which take ${known}`;
    return { path: ["metadata", "annotations", name], message };
  });
}
