import { Blocked } from "../../../engine/blocked.ts";
import { connectToCluster } from "../../../kube/managed-cluster.ts";
import { timestamp } from "../../../runtime/clock.ts";
import { ensureClusterSecrets } from "../secrets/cluster-secrets.ts";
import { statusOf, type Pass } from "./act.ts";
import type { Result } from "./phase.ts";
import { hasInitialized } from "./survey.ts";

/** In place of the Machine that ran `kubeadm init`. No Machine can have this name. */
const ANOTHER_PROVIDER = "(imported)";

/**
 * Records an imported control plane as Slipway's own, once the imported authorities have opened a
 * cluster that is initialised. Nothing else of the cluster is enrolled before that. Throws Blocked or
 * KubeError, so an imported control plane never gets as far as starting a cluster.
 */
export async function adoptCluster({ context, cluster }: Pass): Promise<Result> {
  const { object, clock } = context;
  await context.saveCheckpoint();
  await ensureClusterSecrets(context, cluster, object, { initialized: true });
  if (!(await hasInitialized(await connectToCluster(context, cluster)))) {
    const message =
      "it is marked as imported, but kubeadm has not initialised the cluster at its endpoint; hand it back with slipway import --undo";
    throw new Blocked("NotInitialized", message, { retries: true });
  }
  await context.updateStatus((live) => ({
    initializer: ANOTHER_PROVIDER,
    initializedAt: timestamp(clock.now()),
    ...statusOf(live),
  }));
  const message = "its cluster is running, and is Slipway's from now on";
  context.record({ type: "Normal", reason: "Adopted", message });
  return {
    obstacle: { severity: "Info", reason: "Adopting", message },
    polls: true,
    hasActed: true,
  };
}
