import type { Phase } from "../../engine/pipeline.ts";
import type { KubeClient } from "../../kube/client.ts";
import { connect, readWorkloadCluster, type KubeServices } from "../../kube/connect.ts";
import { isOrphaning } from "../../model/annotations.ts";
import { HASH_LABEL, MANAGED_BY, OWNER, type Write } from "./cluster/objects.ts";
import { applyWrite } from "./cluster/apply-write.ts";
import { readSnapshot, type ClusterSnapshot } from "./cluster/snapshot.ts";
import { weightWrite } from "./cluster/traffic.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import type { Rollout } from "./schema.ts";
import { rolloutStep } from "./step-phase.ts";
import type { RolloutContext } from "./sync.ts";
import { clusterKeyOf } from "./target.ts";
import { recordError } from "./errors.ts";

/** As in Argo, the pods go with their Rollout. The user's Services and splits stay. */
export const rolloutRemoval: Phase<KubeServices, RolloutCheckpoint> = {
  name: rolloutStep.name,
  dueAt: ({ removed, nextAt = 0 }) => (removed ? undefined : nextAt),
  async run(context) {
    const { checkpoint, objects } = context;
    const rollout = context.object as Rollout;
    try {
      // A Rollout that never started a release has written nothing.
      if (checkpoint.release && !isOrphaning(rollout)) {
        const cluster = await readWorkloadCluster(objects, clusterKeyOf(rollout));
        await remove(context, await connect(context, cluster), rollout);
      }
      Object.assign(checkpoint, { removed: true, trouble: undefined });
      return { outcome: "Done" };
    } catch (error) {
      return { outcome: "Failed", message: recordError(context, error) };
    }
  },
};

async function remove(
  context: RolloutContext,
  client: KubeClient,
  rollout: Rollout,
): Promise<void> {
  const snapshot = await readSnapshot(client, rollout);
  for (const write of removalOf(snapshot)) {
    await context.saveCheckpoint();
    await applyWrite(client, rollout, write);
  }
}

function removalOf(snapshot: ClusterSnapshot): Write[] {
  const patch = {
    metadata: { annotations: { [MANAGED_BY]: null } },
    spec: { selector: { [HASH_LABEL]: null } },
  };
  const services = [snapshot.stableService, snapshot.canaryService]
    .filter((service) => service !== undefined)
    .filter(({ metadata }) => metadata.annotations?.[MANAGED_BY])
    .map((object): Write => ({ verb: "patch", plural: "services", object, patch, summary: "" }));
  const sets = snapshot.replicaSets
    .filter(({ metadata }) => metadata.annotations?.[OWNER])
    .map((object): Write => ({ verb: "delete", plural: "replicasets", object, summary: "" }));
  // The Services' selectors are unpinned first, so that other pods with their labels can take over.
  return [...services, ...snapshot.splits.flatMap((split) => weightWrite(split, 0)), ...sets];
}
