import { Blocked } from "../../../engine/blocked.ts";
import type { Outcome, Phase } from "../../../engine/pipeline.ts";
import { nextRetry } from "../../../engine/retry.ts";
import { KubeError, type KubeClient } from "../../../kube/client.ts";
import {
  CLUSTER_NOT_FOUND,
  clusterKeyOf,
  connectToCluster,
} from "../../../kube/managed-cluster.ts";
import { permittedCluster, type ClusterServices } from "../../../kube/managed-cluster.ts";
import { isImported, isOrphaning } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { isObservedCopy } from "../../../model/import/machine-marks.ts";
import { keyOf } from "../../../model/object.ts";
import type { BootstrapContext, Checkpoint } from "./checkpoint.ts";
import { ensureDataSecret, readDataSecret, tokenIn } from "./data-secret.ts";
import { placeToken, removeToken, TOKEN_LIFETIME, TOKEN_RENEWAL } from "./join-token.ts";
import { withoutToken } from "./join-token.ts";
import { readSubject } from "./subject.ts";

export const BOOTSTRAP_DATA = "bootstrap-data";

export const makeData = phase(async (context) => {
  const { object, objects, checkpoint } = context;
  const { cluster } = await permittedCluster(context);
  const subject = await readSubject(objects, object, cluster);
  const { machine } = subject;
  // An imported Machine booted from data that stayed behind, and never boots again.
  const hasBooted = machine.nodeName !== undefined || isImported(object);
  if (hasBooted || machine.isDeleting) {
    if (hasBooted) checkpoint.madeFrom ??= object.metadata.generation;
    await withdrawToken(context, cluster);
    checkpoint.isSettled = true;
    return;
  }
  const token = tokenIn(await ensureDataSecret(context, subject));
  checkpoint.madeFrom ??= object.metadata.generation;
  checkpoint.isSettled = !token;
  // The Cluster wakes its objects when its control plane is initialised.
  if (token && subject.isInitialized) await renewToken(context, cluster, token, machine.name);
});

export const deleteData = phase(async (context) => {
  const { object, objects } = context;
  const isLeft = isOrphaning(object) || isObservedCopy(await objects.get(clusterKeyOf(object)));
  const cluster = isLeft ? undefined : await clusterUnlessGone(context);
  if (cluster) await withdrawToken(context, cluster);
  const secret = await readDataSecret(context);
  const isOurs = secret?.metadata.ownerReferences?.some(({ uid }) => uid === object.metadata.uid);
  if (secret && isOurs) await objects.delete(keyOf(secret), object);
});

function phase(
  work: (context: BootstrapContext) => Promise<void>,
): Phase<ClusterServices, Checkpoint> {
  return {
    name: BOOTSTRAP_DATA,
    dueAt: ({ isCurrent, retry, renewAt }) => (isCurrent ? (retry?.at ?? renewAt) : 0),
    async run(context): Promise<Outcome> {
      const { checkpoint } = context;
      Object.assign(checkpoint, { isCurrent: false, isSettled: false, renewAt: undefined });
      try {
        await work(context);
        Object.assign(checkpoint, { isCurrent: true, obstacle: undefined, retry: undefined });
        return { outcome: "Done" };
      } catch (error) {
        if (!(error instanceof Blocked)) throw error;
        const { reason, message, severity, retries } = error;
        checkpoint.obstacle = { reason, message, severity };
        checkpoint.retry = retries ? nextRetry(context, checkpoint.retry?.count) : undefined;
        checkpoint.isCurrent = true;
        return { outcome: severity === "Info" ? "Waiting" : "Failed", message };
      }
    },
  };
}

async function renewToken(
  context: BootstrapContext,
  cluster: Cluster,
  token: string,
  machine: string,
): Promise<void> {
  const { checkpoint, clock } = context;
  const expiresAt = clock.now() + TOKEN_LIFETIME;
  checkpoint.tokenExpiresAt = expiresAt;
  await inCluster(context, cluster, token, (client) =>
    placeToken(client, token, { machine, expiresAt }),
  );
  checkpoint.renewAt = clock.now() + TOKEN_RENEWAL;
}

/** A cluster that cannot be reached must not hold up a Machine, and the token soon expires anyway. */
async function withdrawToken(context: BootstrapContext, cluster: Cluster): Promise<void> {
  const { checkpoint, clock } = context;
  if (checkpoint.tokenExpiresAt === undefined) return;
  const token = tokenIn(await readDataSecret(context));
  try {
    if (token) await inCluster(context, cluster, token, (client) => removeToken(client, token));
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    const message = `its join token is left to expire: ${error.message}`;
    context.record({ type: "Warning", reason: "JoinTokenNotRemoved", message });
    const nextTry = clock.now() + TOKEN_RENEWAL;
    if (nextTry < checkpoint.tokenExpiresAt && !context.object.metadata.deletionTimestamp) {
      checkpoint.renewAt = nextTry;
      return;
    }
  }
  checkpoint.tokenExpiresAt = undefined;
}

/** Throws every failure as a Blocked that is retried, since nothing wakes us when it is over. */
async function inCluster(
  context: BootstrapContext,
  cluster: Cluster,
  token: string,
  write: (client: KubeClient) => Promise<void>,
): Promise<void> {
  try {
    const client = await connectToCluster(context, cluster);
    await context.saveCheckpoint();
    await write(client);
  } catch (error) {
    if (!(error instanceof KubeError || error instanceof Blocked)) throw error;
    const severity = error instanceof KubeError && !error.isSevere ? "Warning" : "Error";
    const message = `the join token cannot be written to the cluster: ${withoutToken(error.message, token)}`;
    throw new Blocked(error.reason, message, { severity, retries: true });
  }
}

async function clusterUnlessGone(context: BootstrapContext): Promise<Cluster | undefined> {
  try {
    return (await permittedCluster(context)).cluster;
  } catch (error) {
    if (error instanceof Blocked && error.reason === CLUSTER_NOT_FOUND) return undefined;
    throw error;
  }
}
