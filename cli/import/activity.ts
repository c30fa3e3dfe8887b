import { isAso, RECONCILE_POLICY } from "../../shared/model/import/aso.ts";
import { fieldAt, textAt, valueAt } from "../../shared/model/json/json-values.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { listAt } from "../render/fields.ts";
import type { Graph } from "./graph.ts";
import { isStopped } from "./hold.ts";
import { nameOf } from "./names.ts";
import { hasController } from "./membership.ts";
import { embeddedIn } from "./uses.ts";

// What shows that the source's controllers are at work on a cluster.

const BLOCK_MOVE = "clusterctl.cluster.x-k8s.io/block-move";
const ASO_OPERATION = "serviceoperator.azure.com/poller-resume-token";

/** The objects that a controller at the source acts on, the Cluster first. */
export function controlledIn({ own }: Graph): StoredObject[] {
  return own.filter((each) => hasController(each) || isAso(each));
}

/** The names of those that it is free to act on. */
export function unpausedIn(graph: Graph): string[] {
  return controlledIn(graph)
    .filter((each) => !isStopped(each))
    .map(nameOf);
}

/** Work that has begun. A pause would leave it half done. */
export function unfinishedWork(graph: Graph): string[] {
  return controlledIn(graph).flatMap((object) => {
    const { deletionTimestamp, annotations = {} } = object.metadata;
    if (deletionTimestamp) return `${nameOf(object)} is being deleted`;
    const isOpen =
      annotations[ASO_OPERATION] || listAt(object, "status.longRunningOperationStates").length > 0;
    return isOpen ? `${nameOf(object)} has an operation open in Azure` : [];
  });
}

/** The controllers that have yet to say that they have seen the pause. */
export function unacknowledged(graph: Graph): string[] {
  return controlledIn(graph).flatMap((object) => {
    if (BLOCK_MOVE in (object.metadata.annotations ?? {}) && !hasOwnPolicy(object)) {
      return `${nameOf(object)} is still annotated ${BLOCK_MOVE}`;
    }
    // Before Cluster API 1.9 there is no such condition, and CAPZ's kinds have none.
    const paused = ["status.conditions", "status.v1beta2.conditions"]
      .flatMap((path) => listAt(object, path))
      .find((condition) => textAt(condition, "type") === "Paused");
    return paused && valueAt(paused, "status") !== "True"
      ? `${nameOf(object)} does not report Paused yet`
      : [];
  });
}

/** For the controllers that say nothing: what they have written between two looks. */
export function changedBetween(earlier: Graph, later: Graph): string[] {
  const stamp = ({ metadata }: StoredObject): string =>
    `${metadata.uid} ${metadata.resourceVersion}`;
  const seen = new Set(earlier.own.map(stamp));
  return later.own
    .filter((object) => hasController(object) && !seen.has(stamp(object)))
    .map((object) => `${nameOf(object)} is still changing`);
}

/** CAPZ refuses to pause a resource that the user has given a policy, and so never lifts the block. */
function hasOwnPolicy(object: StoredObject): boolean {
  return embeddedIn(object).some(
    (resource) =>
      (fieldAt(resource, ["metadata", "annotations", RECONCILE_POLICY]) ?? "skip") !== "skip",
  );
}
