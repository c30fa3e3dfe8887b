import type { KubeClient } from "../../../kube/client.ts";
import { canonicalJson } from "../../../model/json/canonical-json.ts";
import type { Manifest } from "../../../model/object.ts";
import type { RolloutCheckpoint } from "../checkpoint.ts";
import type { ReleaseStart, Revision } from "../release/state-machine.ts";
import { digestOf } from "../release/steps.ts";
import type { Rollout } from "../schema.ts";
import {
  collectionOf,
  HASH_LABEL,
  hashOf,
  OWNER,
  replicasOf,
  REVISION,
  revisionOf,
  SCALE_DOWN_DEADLINE,
  selectedBy,
  TEMPLATE,
  type ReplicaSet,
} from "./objects.ts";
import { replicaSetOf, type ClusterSnapshot } from "./snapshot.ts";

/** A ReplicaSet is created with no pods, so that all scaling goes through the same rules. */
export function newReplicaSet(
  { metadata: { name }, spec: { selector, template, minReadySeconds } }: Rollout,
  release: Revision,
): Manifest {
  const hash = { [HASH_LABEL]: release.hash };
  const labels = { ...template.metadata.labels, ...hash };
  const annotations = {
    [OWNER]: name,
    [TEMPLATE]: release.template,
    [REVISION]: String(release.revision),
  };
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: { name: `${name}-${release.hash}`, labels, annotations },
    spec: {
      replicas: 0,
      minReadySeconds,
      selector: { ...selector, matchLabels: { ...selector.matchLabels, ...hash } },
      template: { ...template, metadata: { ...template.metadata, labels } },
    },
  };
}

/**
 * The ReplicaSet that has the Rollout's template, if any has. Argo's hash cannot be computed here,
 * so a ReplicaSet made by Argo is compared with a dry-run create, which has the server's defaults.
 */
export async function findCurrent(
  client: KubeClient,
  rollout: Rollout,
  { replicaSets }: ClusterSnapshot,
): Promise<ReplicaSet | undefined> {
  const template = digestOf(rollout.spec.template);
  const known = replicaSets.find(({ metadata }) => metadata.annotations?.[TEMPLATE] === template);
  if (known || replicaSets.length === 0) return known;

  const trial = newReplicaSet(rollout, { template, hash: template, revision: 0 });
  const stored = await client.dryRunCreate<ReplicaSet>(collectionOf(rollout, "replicasets"), trial);
  return replicaSets.findLast((set) => withoutHash(set) === withoutHash(stored));
}

/** The hashes and the revision with which a release of the Rollout's template starts. */
export function identifyRelease(
  { spec }: Rollout,
  checkpoint: RolloutCheckpoint,
  snapshot: ClusterSnapshot,
  current: ReplicaSet | undefined,
): ReleaseStart {
  const template = digestOf(spec.template);
  const hash = current ? hashOf(current) : template;
  const stable = checkpoint.stable ?? inferStable(snapshot) ?? hash;
  const latest = Math.max(
    checkpoint.release?.revision ?? 0,
    ...snapshot.replicaSets.map(revisionOf),
  );
  const isLatest = current !== undefined && latest > 0 && revisionOf(current) === latest;

  // As in Argo, the window counts the ReplicaSets between the two.
  const [from, to] = [current, replicaSetOf(snapshot, stable)].map((set) => set && revisionOf(set));
  const between = snapshot.replicaSets
    .map(revisionOf)
    .filter((revision) => revision > (from ?? 0) && revision < (to ?? 0));
  const isOlder = from !== undefined && to !== undefined && from < to;
  const isInWindow = isOlder && between.length < (spec.rollbackWindow?.revisions ?? 0);
  return {
    template,
    hash,
    stable,
    revision: isLatest ? latest : latest + 1,
    isRollback: isInWindow && !checkpoint.unproven.includes(hash),
  };
}

/** Infers stable among adopted ReplicaSets: a canary is newer, and older ones have a deadline. */
export function inferStable(snapshot: ClusterSnapshot): string | undefined {
  const serving = snapshot.replicaSets.filter((set) => replicasOf(set) > 0);
  const stable =
    replicaSetOf(snapshot, selectedBy(snapshot.stableService)) ??
    serving.find(({ metadata }) => !metadata.annotations?.[SCALE_DOWN_DEADLINE]) ??
    serving.at(-1);
  return stable && hashOf(stable);
}

function withoutHash({ spec: { template } }: ReplicaSet): string {
  const labels = { ...template.metadata?.labels, [HASH_LABEL]: undefined };
  return canonicalJson({ ...template, metadata: { ...template.metadata, labels } });
}
