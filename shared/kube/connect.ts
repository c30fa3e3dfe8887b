import type { Azure } from "../azure/client/azure.ts";
import { Blocked } from "../engine/blocked.ts";
import type { ObjectReader, PhaseContext } from "../engine/pipeline.ts";
import { readSecret } from "../engine/secrets.ts";
import { hasMachinesOn } from "../model/cluster-api/enrolment.ts";
import { describeKey, keyOf, type ObjectKey } from "../model/object.ts";
import type { MachineSettings } from "../runtime/machine-settings.ts";
import type { Signer } from "../runtime/signer.ts";
import { KubeClient } from "./client.ts";
import type { Secret } from "./cluster-secret.ts";
import { withEntraToken } from "./entra.ts";
import { readKubeconfig, type KubeAccess } from "./kubeconfig.ts";
import { clusterOfSecret } from "./machine-secrets.ts";
import type { Outbound } from "./outbound.ts";
import { readPermit, type SignInPermit } from "./sign-in-permit.ts";
import { identityKeyOf, kubeconfigKeyOf, type WorkloadCluster } from "./workload-cluster-kind.ts";

/** The Secret key that holds a kubeconfig: Gardener's, and then Cluster API's. */
const DEFAULT_SECRET_KEYS = ["kubeconfig", "value"];

export const WAITING_FOR_KUBECONFIG = "WaitingForKubeconfig";

export interface KubeServices {
  outbound: Outbound;
  azure: Pick<Azure, "tokenFor">;
  signer: Signer;
  machines: Pick<MachineSettings, "onByDefault">;
}

export type KubeContext = Pick<
  PhaseContext<KubeServices, unknown>,
  "services" | "clock" | "timing" | "signal"
> & { objects: Pick<ObjectReader, "get"> };

export type ConnectContext = Omit<KubeContext, "timing"> & {
  timing: Pick<KubeContext["timing"], "call">;
};

export async function readWorkloadCluster(
  objects: KubeContext["objects"],
  key: ObjectKey,
): Promise<WorkloadCluster> {
  const cluster = await objects.get(key);
  if (cluster) return cluster as WorkloadCluster;
  throw new Blocked("WorkloadClusterNotFound", `${describeKey(key)} does not exist; create it`);
}

/** Throws Blocked for what a user must mend, and KubeError if signing in fails. */
export async function connect(
  context: ConnectContext,
  cluster: WorkloadCluster,
): Promise<KubeClient> {
  const { services, clock, timing, signal } = context;
  const access = await accessTo(context, cluster);
  return new KubeClient({
    access,
    outbound: services.outbound,
    clock,
    timeout: timing.call,
    signal,
  });
}

async function accessTo(context: ConnectContext, cluster: WorkloadCluster): Promise<KubeAccess> {
  const { spec } = cluster;
  const secret = kubeconfigKeyOf(cluster);
  const { key } = spec.kubeconfigSecretRef;
  const fields = key ? [key] : DEFAULT_SECRET_KEYS;
  const { text, permit } = await readKubeconfigSecret(
    context,
    secret,
    fields,
    keyOf(cluster),
  ).catch(async (error: unknown) => {
    const isMissing = error instanceof Blocked && error.reason === "SecretNotFound";
    throw (isMissing && (await waitForCluster(context, secret))) || error;
  });
  const invalid = (message: string): Blocked =>
    new Blocked("InvalidKubeconfig", `the kubeconfig in ${describeKey(secret)}: ${message}`);

  let access: KubeAccess;
  try {
    access = readKubeconfig(text, spec.context, { ignoresUser: permit !== undefined });
  } catch (error) {
    throw error instanceof Blocked ? invalid(error.message) : error;
  }
  const identity = identityKeyOf(cluster);
  const hasCredentials = Boolean(access.token ?? access.tls.cert);
  if (identity && hasCredentials)
    throw invalid("its user has credentials; remove them, or spec.identityRef");
  const cloud = spec.azureEnvironment ?? permit?.cloud ?? "AzurePublicCloud";
  const signIn = identity ? { credentials: { identity }, cloud } : permit;
  if (signIn) return withEntraToken(context, access, signIn, secret.namespace);
  if (hasCredentials) return access;
  throw invalid("its user has no token or certificate; add one, or set spec.identityRef");
}

/** A kubeconfig that Slipway has yet to store is no fault, and not for the user to create. */
async function waitForCluster(
  { objects, services }: ConnectContext,
  secret: ObjectKey,
): Promise<Blocked | undefined> {
  const cluster = await clusterOfSecret(objects, secret);
  if (!cluster || !hasMachinesOn(cluster, services.machines)) return undefined;
  if (!secret.name.startsWith(`${cluster.metadata.name}-kubeconfig`)) return undefined;
  const when = secret.name.endsWith("-user") ? "an AKS API server with Entra ID" : "an API server";
  const message = `Slipway stores ${describeKey(secret)} once ${describeKey(keyOf(cluster))} has ${when}`;
  return new Blocked(WAITING_FOR_KUBECONFIG, message, { severity: "Info" });
}

/** The first of these fields, with the permit to sign in to its server if the Secret has one. */
export async function readKubeconfigSecret(
  { objects, services }: Pick<ConnectContext, "objects" | "services">,
  key: ObjectKey,
  fields: readonly string[],
  user: ObjectKey,
): Promise<{ text: string; permit?: SignInPermit }> {
  const secret = (await objects.get(key)) as Secret | undefined;
  const signed = secret && fields.includes("value") && readPermit(services.signer, secret);
  if (signed) return signed;
  return { text: await readSecret({ get: async () => secret }, key, fields, user) };
}
