import { LAST_APPLIED } from "../../../model/admission/apply-record.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { parseObject } from "../../../model/json/parse-object.ts";
import type { RolloutCheckpoint } from "../checkpoint.ts";
import type { Rollout, RolloutSpec, SizedRollout } from "../schema.ts";
import { strategyOf } from "../strategies/index.ts";
import { inferStable } from "./revisions.ts";
import { DESIRED_REPLICAS, OWNER, replicasOf, SCALE_DOWN_DEADLINE } from "./objects.ts";
import { sum } from "./pods.ts";
import { replicaSetOf, type ClusterSnapshot } from "./snapshot.ts";

// A Rollout beside an autoscaler has no `replicas`. It then keeps the number of running pods.

const DEFAULT_REPLICAS = 1;

export function withReplicas(rollout: Rollout, checkpoint: RolloutCheckpoint): SizedRollout {
  const replicas = askedReplicas(rollout, checkpoint) ?? checkpoint.replicas ?? DEFAULT_REPLICAS;
  return { ...rollout, spec: { ...rollout.spec, replicas } };
}

/**
 * Slipway's first version stored `replicas: 1` where the manifest had none, which would scale adopted
 * pods down. The last applied manifest tells whether the user wrote the 1. Without that, a 1 counts as
 * absent only if that version failed to start the Rollout. Call this before anything can fail.
 */
export function trackDefaultedReplicas(
  { metadata, spec }: Rollout,
  checkpoint: RolloutCheckpoint,
): void {
  const applied = metadata.annotations?.[LAST_APPLIED];
  const wasLeftWaiting = !checkpoint.release && checkpoint.trouble !== undefined;
  const mayBeDefault = checkpoint.hasDefaultedReplicas ?? (applied !== undefined || wasLeftWaiting);
  // Once the spec has had another count, a 1 was written by the user.
  checkpoint.hasDefaultedReplicas =
    mayBeDefault &&
    spec.replicas === DEFAULT_REPLICAS &&
    (applied === undefined || lacksReplicas(applied));
}

/** Call it on each reading of the cluster, before any release starts from that reading. */
export function trackReplicas(
  rollout: Rollout,
  checkpoint: RolloutCheckpoint,
  snapshot: ClusterSnapshot,
): void {
  if (checkpoint.release) checkpoint.replicas ??= rollout.spec.replicas;
  checkpoint.replicas =
    askedReplicas(rollout, checkpoint) ?? liveReplicas(rollout.spec, checkpoint, snapshot);
}

function askedReplicas({ spec }: Rollout, checkpoint: RolloutCheckpoint): number | undefined {
  return checkpoint.hasDefaultedReplicas && spec.replicas === 1 ? undefined : spec.replicas;
}

function lacksReplicas(manifest: string): boolean {
  const applied = parseObject(manifest);
  return applied?.["kind"] === "Rollout" && valueAt(applied, "spec.replicas") === undefined;
}

function liveReplicas(
  spec: RolloutSpec,
  checkpoint: RolloutCheckpoint,
  snapshot: ClusterSnapshot,
): number {
  const stable = replicaSetOf(snapshot, checkpoint.stable ?? inferStable(snapshot));
  const keepsStable = !strategyOf(spec).scalesStableDown;
  const isStableWhole =
    checkpoint.release?.finished || (keepsStable && !checkpoint.scaledDownStable);
  // A ReplicaSet is made with no pods, so 0 may only mean that it has yet to be scaled.
  if (isStableWhole && replicasOf(stable) > 0) return replicasOf(stable);
  if (checkpoint.replicas !== undefined) return checkpoint.replicas;
  if (!stable) return DEFAULT_REPLICAS;

  const serving = snapshot.replicaSets.filter(
    (set) => replicasOf(set) > 0 && !set.metadata.annotations?.[SCALE_DOWN_DEADLINE],
  );
  // In mid-release the pods are shared out and may include a surge. Argo notes the true count.
  const { [DESIRED_REPLICAS]: noted = "", [OWNER]: owner } =
    serving.at(-1)?.metadata.annotations ?? {};
  const isNoted = serving.length > 1 && !owner && /^[1-9]\d{0,8}$/.test(noted);
  return isNoted ? Number(noted) : sum(serving.map(replicasOf));
}
