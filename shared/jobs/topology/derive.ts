import { Blocked } from "../../engine/blocked.ts";
import type { Derivation, ObjectReader } from "../../engine/pipeline.ts";
import { reviseOrBlock } from "../../engine/writes/object-writer.ts";
import type { Admission } from "../../model/admission/revise.ts";
import { isObserveOnly } from "../../model/annotations.ts";
import { mergePatch } from "../../model/json/merge-patch.ts";
import { isPaused, type Cluster } from "../../model/cluster-api/cluster.ts";
import { NEEDS_NEWER_CLASS } from "../../model/cluster-api/waves.ts";
import { readTopology } from "./schema/read-topology.ts";
import type { ClassModel } from "./model.ts";
import { obstacleOf } from "./phases.ts";
import type { TopologyChanges } from "./reconcile/changes.ts";
import { fieldWarnings } from "./reconcile/field-warnings.ts";
import { isOwnUpgrade } from "./status/completion.ts";
import { findAssignedChanges, previewClassInUse } from "./waves/assigned-changes.ts";

/** Previews what the three phases would write, using the same code as they do. */
export async function deriveTopology(
  cluster: Cluster,
  hasMachinesOn: boolean,
  objects: ObjectReader,
  admission: Admission,
): Promise<Derivation> {
  const topology = readTopology(cluster);
  if (!topology || cluster.metadata.deletionTimestamp) {
    return { writes: [], deletions: [], warnings: [] };
  }
  if (isPaused(cluster) || isObserveOnly(cluster)) {
    const state = isPaused(cluster) ? "paused" : "observe-only";
    return {
      writes: [],
      deletions: [],
      warnings: [`it is ${state}, so nothing is written for it`],
    };
  }

  const subject = { cluster, topology, hasMachinesOn, objects, admission };
  const inUse = await previewClassInUse(subject);
  let changes: TopologyChanges;
  try {
    changes = await findAssignedChanges(subject, inUse);
  } catch (error) {
    if (!(error instanceof Blocked && error.reason === NEEDS_NEWER_CLASS)) throw error;
    return { writes: [], deletions: [], warnings: [error.message] };
  }
  const parts = [changes.infrastructure, changes.controlPlane, changes.workers];
  const writes: Derivation["writes"] = parts
    .flatMap(({ revisions }) => revisions)
    .filter((r) => r.next !== r.live);
  const references = { ...changes.infrastructure.references, ...changes.controlPlane.references };
  if (Object.keys(references).length > 0) {
    const manifest = { ...cluster, spec: mergePatch(cluster.spec, references) };
    writes.push({ live: cluster, next: reviseOrBlock(admission, manifest, cluster) });
  }
  const obstacle = obstacleOf(subject, changes);
  const isNew = cluster.metadata.resourceVersion === "";
  return {
    writes,
    deletions: [...parts.flatMap(({ deletions }) => deletions), ...changes.laterDeletions],
    warnings: [
      // The plan of the machines shows the order of such an upgrade.
      obstacle && !isOwnUpgrade(cluster, obstacle) ? (obstacle.message ?? []) : [],
      inUse.assignment?.hold?.message ?? [],
      fieldWarnings(changes, admission),
      isNew && usesRandomNames(changes.clusterClass)
        ? "its class makes names from .random, which follows from the Cluster's uid, so the real names will differ in those five characters"
        : [],
    ].flat(),
  };
}

function usesRandomNames({
  infrastructure,
  controlPlane,
  deployments,
  pools,
}: ClassModel): boolean {
  return [infrastructure, controlPlane, ...deployments, ...pools].some(({ naming }) =>
    naming?.includes(".random"),
  );
}
