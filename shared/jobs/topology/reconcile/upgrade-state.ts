import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isImported } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import {
  DEFER_UPGRADE,
  HOLD_UPGRADE_SEQUENCE,
  UPGRADE_CONCURRENCY,
} from "../../../model/cluster-api/labels.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { TopologyModel, WorkerTopology } from "../model.ts";
import { countAt, hasNodes, isRollingOut, isSettled, reportedVersion } from "./provider-reports.ts";
import { hasUntriedVersion } from "./untried-version.ts";
import type { UpgradeState, WorkerState } from "./upgrade.ts";

interface LiveCluster {
  cluster: Cluster;
  topology: TopologyModel;
  withControlPlane: boolean;
  makesAks: boolean;
  controlPlane: StoredObject | undefined;
  /** By topology name. */
  deployments: Map<string, StoredObject>;
  pools: Map<string, StoredObject>;
}

/** How far the objects that exist have come with an upgrade. */
export async function readUpgradeState(
  { cluster, topology, withControlPlane, makesAks, controlPlane, deployments, pools }: LiveCluster,
  objects: ObjectReader,
): Promise<UpgradeState> {
  const reported = reportedVersion(controlPlane);
  // Without add-ons no Node is ever Ready, which must not hold an upgrade up.
  const byJoined = countAt(controlPlane, "status.readyReplicas") === 0;
  return {
    version: topology.version,
    controlPlane: {
      given: withControlPlane ? textAt(controlPlane, "spec.version") : undefined,
      reported,
      isUntried:
        withControlPlane && (await hasUntriedVersion(controlPlane, topology.version, objects)),
      upgradesItself: makesAks,
    },
    deployments: topology.deployments.map((entry) =>
      stateOf(entry, deployments.get(entry.name), (live) => isRollingOut(live, { byJoined })),
    ),
    pools: topology.pools.map((entry) => {
      const pool = pools.get(entry.name);
      // The pools are part of the cluster's create, so until then they follow its version.
      const awaitsCreate = !reported && pool && !hasNodes(pool) && !isImported(pool);
      return stateOf(entry, awaitsCreate ? undefined : pool, (live) => !isSettled(live));
    }),
    concurrency: Number(cluster.metadata.annotations?.[UPGRADE_CONCURRENCY]) || 1,
  };
}

function stateOf(
  { name, metadata: { annotations = {} } }: WorkerTopology,
  live: StoredObject | undefined,
  isRolling: (live: StoredObject) => boolean,
): WorkerState {
  const defersSelf = DEFER_UPGRADE in annotations ? "self" : undefined;
  return {
    name,
    version: textAt(live, "spec.template.spec.version"),
    rollingOut: live !== undefined && isRolling(live),
    defers: HOLD_UPGRADE_SEQUENCE in annotations ? "rest" : defersSelf,
  };
}
