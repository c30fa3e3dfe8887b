import type { Phase } from "../../engine/pipeline.ts";
import type { KubeClient } from "../../kube/client.ts";
import { connect, readWorkloadCluster, type KubeServices } from "../../kube/connect.ts";
import { isOrphaning } from "../../model/annotations.ts";
import { HASH_LABEL, MANAGED_BY, OWNER, type Move } from "./cluster/objects.ts";
import { perform } from "./cluster/perform.ts";
import { readScene, type Scene } from "./cluster/scene.ts";
import { weightMove } from "./cluster/traffic.ts";
import type { RolloutCheckpoint } from "./checkpoint.ts";
import type { Rollout } from "./schema.ts";
import { rolloutStep } from "./step-phase.ts";
import type { RolloutContext } from "./sync.ts";
import { clusterKeyOf } from "./target.ts";
import { takeTrouble } from "./trouble.ts";

/** As in Argo, the pods go with their Rollout. The Services and traffic splits are the user's, and stay. */
export const rolloutRemoval: Phase<KubeServices, RolloutCheckpoint> = {
  name: rolloutStep.name,
  dueAt: ({ removed, nextAt = 0 }) => (removed ? undefined : nextAt),
  async run(context) {
    const { checkpoint, objects } = context;
    const rollout = context.object as Rollout;
    try {
      // One that never started a release has written nothing.
      if (checkpoint.release && !isOrphaning(rollout)) {
        const cluster = await readWorkloadCluster(objects, clusterKeyOf(rollout));
        await remove(context, await connect(context, cluster), rollout);
      }
      Object.assign(checkpoint, { removed: true, trouble: undefined });
      return { outcome: "Done" };
    } catch (error) {
      return { outcome: "Failed", message: takeTrouble(context, error) };
    }
  },
};

async function remove(
  context: RolloutContext,
  client: KubeClient,
  rollout: Rollout,
): Promise<void> {
  const scene = await readScene(client, rollout);
  for (const move of removalOf(scene)) {
    await context.saveCheckpoint();
    await perform(client, rollout, scene, move);
  }
}

function removalOf(scene: Scene): Move[] {
  const patch = {
    metadata: { annotations: { [MANAGED_BY]: null } },
    spec: { selector: { [HASH_LABEL]: null } },
  };
  const services = [scene.stableService, scene.canaryService]
    .filter((service) => service !== undefined)
    .filter(({ metadata }) => metadata.annotations?.[MANAGED_BY])
    .map((object): Move => ({ verb: "patch", plural: "services", object, patch, summary: "" }));
  const sets = scene.replicaSets
    .filter(({ metadata }) => metadata.annotations?.[OWNER])
    .map((object): Move => ({ verb: "delete", plural: "replicasets", object, summary: "" }));
  // The Services let go first, so that other pods with their labels can take over.
  return [...services, ...scene.splits.flatMap((split) => weightMove(split, 0)), ...sets];
}
