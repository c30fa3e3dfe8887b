import {
  DELETION_POLICY,
  isObserveOnly,
  isOrphaning,
  OBSERVE_ONLY,
  withAnnotation,
} from "../annotations.ts";
import type { Manifest, StoredObject } from "../object.ts";
import { asksForPause } from "../pause.ts";
import type { Problem } from "../problem.ts";
import { PAUSED } from "./labels.ts";

/**
 * Why a Cluster is held back while it moves between installations. It is the value of the pause
 * annotation, which every job and every release obeys. A stored format.
 */
export interface ClusterHold {
  state: "suspended" | "exported" | "restoring" | "restored";
  /** The time of a suspension, or the id of the export. */
  mark: string;
  /** What the annotation held before, which comes back when the hold is lifted. */
  userPause?: string | undefined;
  /** The partitions of the objects that share Azure resources with it, and must move with it. */
  sharers?: string[] | undefined;
}

const HOLD = /^slipway:(suspended|exported|restoring|restored):([^?]+)(?:\?(.*))?$/;

export function holdOn({ metadata }: Manifest): ClusterHold | undefined {
  const [, state, mark, query] = HOLD.exec(metadata.annotations?.[PAUSED] ?? "") ?? [];
  if (!mark) return undefined;
  const details = new URLSearchParams(query);
  const userPause = details.get("paused") ?? undefined;
  return { state: state as ClusterHold["state"], mark, userPause, sharers: details.getAll("with") };
}

export function withHold<T extends Manifest>(
  cluster: T,
  { state, mark, sharers = [] }: Omit<ClusterHold, "userPause">,
): T {
  const details = new URLSearchParams(sharers.map((id): [string, string] => ["with", id]));
  const userPause = withoutHold(cluster).metadata.annotations?.[PAUSED];
  if (userPause !== undefined) details.set("paused", userPause);
  const query = details.size > 0 ? `?${details.toString()}` : "";
  return withAnnotation(cluster, PAUSED, `slipway:${state}:${mark}${query}`);
}

export function withoutHold<T extends Manifest>(cluster: T): T {
  const hold = holdOn(cluster);
  if (!hold) return cluster;
  if (hold.userPause !== undefined) return withAnnotation(cluster, PAUSED, hold.userPause);
  return withoutPauseAnnotation(cluster);
}

/** The object as it would be if nobody had paused it. */
export function withoutPause(object: StoredObject): StoredObject {
  if (!asksForPause(object)) return object;
  const { paused: _paused, ...spec } = (object["spec"] ?? {}) as { paused?: unknown };
  return { ...withoutPauseAnnotation(object), spec };
}

function withoutPauseAnnotation<T extends Manifest>(object: T): T {
  const { [PAUSED]: _pause, ...annotations } = object.metadata.annotations ?? {};
  return { ...object, metadata: { ...object.metadata, annotations } };
}

/** Whether it is being deleted, with its resources left in Azure. */
export function isLeaving(cluster: Manifest): boolean {
  return (cluster as StoredObject).metadata.deletionTimestamp !== undefined && isOrphaning(cluster);
}

/** A replace, or a GitOps tool that takes over every field, would start both installations on it. */
export function holdProblems(cluster: Manifest, previous: Manifest | undefined): Problem[] {
  if (!previous) return [];
  const { name, namespace, annotations } = previous.metadata;
  const refuseChange = (annotation: string, message: string): Problem[] =>
    cluster.metadata.annotations?.[annotation] === annotations?.[annotation]
      ? []
      : [{ path: ["metadata", "annotations", annotation], message }];
  if (holdOn(previous)) {
    const resume = `slipway resume --cluster ${name} -n ${namespace}`;
    return refuseChange(
      PAUSED,
      `keeps two installations from acting on this cluster, so only "${resume}" lifts it`,
    );
  }
  if (!isLeaving(previous) || !isObserveOnly(previous)) return [];
  const message = "cannot change while this copy is removed, since another may run the cluster";
  return [DELETION_POLICY, OBSERVE_ONLY].flatMap((each) => refuseChange(each, message));
}
