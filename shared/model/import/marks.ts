import { APPROVED, IMPORTED, isImported, OBSERVE_ONLY } from "../annotations.ts";
import { ADOPT, ADOPT_RESOURCES } from "../cluster-api/aks.ts";
import { SETTINGS } from "../cluster-api/control-plane-settings.ts";
import { MACHINES } from "../cluster-api/enrolment.ts";
import { parseObject } from "../json/parse-object.ts";
import type { Manifest, Metadata } from "../object.ts";
import type { Problem } from "../problem.ts";
import { CAPZ_TAGS } from "./capz-tags.ts";
import { CREATED_AT, isObservedCopy, KNOWN_EXPIRY } from "./machine-marks.ts";

// What an import writes on its copies, and no manifest in a team's repository has.

/** On the Cluster: how far `slipway import` has come. */
export const PROGRESS = "import.slipway.dev/progress";

const COMMANDS_OWN = "import.slipway.dev/";
const MARKS = [
  IMPORTED,
  OBSERVE_ONLY,
  ADOPT,
  ADOPT_RESOURCES,
  CAPZ_TAGS,
  CREATED_AT,
  KNOWN_EXPIRY,
  SETTINGS,
  APPROVED,
];

/**
 * A manifest that replaces a copy and knows nothing of the import gets the copy's marks. Without
 * them Slipway would act beside the management cluster, or take a running cluster for a new one.
 */
export function withImportMarks(
  metadata: Metadata,
  stored: Manifest | undefined,
): { metadata: Metadata; warnings: Problem[] } {
  if (!stored || !isImported(stored)) return { metadata, warnings: [] };
  const given = metadata.annotations ?? {};
  const isMark = (name: string): boolean => MARKS.includes(name) || name.startsWith(COMMANDS_OWN);
  // Flux too removes a switch that was set with kubectl, and the source stays paused.
  const kept = Object.entries(stored.metadata.annotations ?? {}).filter(
    ([name]) => !(name in given) && (name === MACHINES || (!(IMPORTED in given) && isMark(name))),
  );
  if (kept.length === 0) return { metadata, warnings: [] };
  const names = kept.map(([name]) => name);
  const advice = names.includes(MACHINES) ? `; to change ${MACHINES}, give it a value` : "";
  const message = `it was imported, so it keeps ${names.join(", ")}${advice}`;
  return {
    metadata: { ...metadata, annotations: { ...given, ...Object.fromEntries(kept) } },
    warnings: [{ path: ["metadata", "annotations"], message }],
  };
}

/** A take-over stops the management cluster first. Whoever has done that by hand says "false". */
export function takeOverProblems(cluster: Manifest, previous: Manifest | undefined): Problem[] {
  const { annotations = {} } = cluster.metadata;
  if (!isObservedCopy(previous) || OBSERVE_ONLY in annotations) return [];
  if (parseObject(annotations[PROGRESS])?.["step"] === "taken-over") return [];
  const message =
    'cannot be removed, since the management cluster may still run this cluster; use "slipway import --take-over", or set it to "false" if that has stopped for good';
  return [{ path: ["metadata", "annotations", OBSERVE_ONLY], message }];
}
