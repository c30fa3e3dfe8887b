import { Blocked } from "../../../engine/blocked.ts";
import type { KubeClient } from "../../../kube/client.ts";
import { formatSelector } from "../../../model/label-selector.ts";
import type { TrafficSplit } from "../routers/router.ts";
import type { Rollout } from "../schema.ts";
import { strategyOf } from "../strategies/index.ts";
import {
  collectionOf,
  HASH_LABEL,
  hashOf,
  MANAGED_BY,
  notFound,
  OWNER,
  revisionOf,
  type ReplicaSet,
  type Service,
} from "./objects.ts";

/** A Rollout's objects in the workload cluster, as last read or written. */
export interface ClusterSnapshot {
  /** The oldest revision first. */
  replicaSets: ReplicaSet[];
  stableService?: Service | undefined;
  canaryService?: Service | undefined;
  splits: TrafficSplit[];
  hasAllSplits: boolean;
  /** What is wrong with the Services and splits. A missing or foreign one is left out above. */
  blockers: Blocked[];
}

export function replicaSetOf(
  { replicaSets }: ClusterSnapshot,
  hash: string | undefined,
): ReplicaSet | undefined {
  return replicaSets.find((set) => hashOf(set) === hash);
}

/** Throws Blocked while a Rollout in the cluster owns the pods. */
export async function readSnapshot(client: KubeClient, rollout: Rollout): Promise<ClusterSnapshot> {
  const { stableService = "", canaryService = "", routers } = strategyOf(rollout.spec);
  const backends = { namespace: rollout.metadata.namespace ?? "", stableService, canaryService };
  const [replicaSets, stable, canary, ...ofRouters] = await Promise.all([
    readReplicaSets(client, rollout),
    readService(client, rollout, stableService),
    readService(client, rollout, canaryService),
    ...routers.map(({ router, config }) => router.read(config, backends, client)),
  ]);
  const splits = ofRouters.flat();
  return {
    replicaSets,
    stableService: stable.service,
    canaryService: canary.service,
    splits: splits.flatMap((split) => (split instanceof Blocked ? [] : [split])),
    hasAllSplits: !splits.some((split) => split instanceof Blocked),
    blockers: [stable.blocker, canary.blocker, ...splits].filter((each) => each instanceof Blocked),
  };
}

async function readReplicaSets(client: KubeClient, rollout: Rollout): Promise<ReplicaSet[]> {
  const { name, namespace } = rollout.metadata;
  const selector = `${formatSelector(rollout.spec.selector)},${HASH_LABEL}`;
  const found = await client.list<ReplicaSet>(collectionOf(rollout, "replicasets"), selector);
  for (const { metadata } of found) {
    const owner = metadata.ownerReferences?.find(({ kind }) => kind === "Rollout");
    if (!owner) continue;
    const command = `kubectl delete rollouts.argoproj.io ${owner.name} -n ${namespace} --cascade=orphan`;
    throw new Blocked(
      "OwnedInCluster",
      `the Rollout ${owner.name} in the workload cluster still owns ReplicaSet ${metadata.name}; to hand over its pods, run there: ${command}`,
    );
  }
  return found
    .filter(({ metadata }) => (metadata.annotations?.[OWNER] ?? name) === name)
    .filter(({ metadata }) => !metadata.ownerReferences?.some(({ controller }) => controller))
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .toSorted((a, b) => revisionOf(a) - revisionOf(b));
}

async function readService(
  client: KubeClient,
  rollout: Rollout,
  name: string,
): Promise<{ service?: Service | undefined; blocker?: Blocked }> {
  if (!name) return {};
  const service = await client.get<Service>(collectionOf(rollout, "services"), name);
  const subject = `Service ${rollout.metadata.namespace}/${name}`;
  if (!service) return { blocker: notFound("ServiceNotFound", subject) };

  const manager = service.metadata.annotations?.[MANAGED_BY];
  if (manager !== undefined && manager !== rollout.metadata.name) {
    const advice = `use another, or remove its annotation ${MANAGED_BY}`;
    return {
      blocker: new Blocked("ServiceTaken", `${subject} belongs to Rollout ${manager}; ${advice}`),
    };
  }
  const { labels } = rollout.spec.template.metadata;
  const [key, value] =
    Object.entries(service.spec?.selector ?? {}).find(
      ([label, wanted]) => label !== HASH_LABEL && labels[label] !== wanted,
    ) ?? [];
  if (key === undefined) return { service };
  const message = `${subject} selects ${key}=${value}, which the pod template's labels lack`;
  // A Service that the Rollout already manages still serves older revisions, and an abort needs it.
  return {
    service: manager ? service : undefined,
    blocker: new Blocked("ServiceMismatch", message),
  };
}
