import { Blocked } from "../../../engine/blocked.ts";
import type { PhaseContext } from "../../../engine/pipeline.ts";
import { readKubeconfig } from "../../../kube/kubeconfig.ts";
import { clusterSecretKey } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import {
  describeKey,
  keyOf,
  type Manifest,
  type OwnerReference,
  type StoredObject,
} from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { adminKubeconfig, endpointOf, isCurrent } from "./admin-kubeconfig.ts";
import { authorityNotFound, checkedAuthority, generateAuthority } from "./authorities.ts";
import { PURPOSES, type Authorities, type Purpose } from "./authorities.ts";
import { DAY, type CertificateOptions, type KeyPair } from "./certificates.ts";
import { isKeyAlgorithm } from "./keys.ts";
import {
  bytesIn,
  isMadeFor,
  namesOwner,
  ownerReferenceTo,
  secretManifest,
} from "../../../kube/cluster-secret.ts";
import type { Secret } from "../../../kube/cluster-secret.ts";

// The Secrets that Slipway makes name the Cluster as their owner, and so go after it. Any other is
// supplied: it is checked, and never changed or deleted.

type Context = Pick<PhaseContext<unknown, unknown>, "objects" | "clock" | "record">;

/**
 * Makes the authorities that are missing, and makes or renews the kubeconfig once the Cluster has
 * an endpoint. Pass `initialized` from the moment a machine may hold the authorities: a missing one
 * then throws Blocked, as a faulty one always does.
 */
export async function ensureClusterSecrets(
  context: Context,
  cluster: Cluster,
  controlPlane: StoredObject,
  { initialized }: { initialized: boolean },
): Promise<Authorities> {
  const options = { now: context.clock.now(), ...keySettingsOf(controlPlane) };
  const results = await Promise.allSettled(
    PURPOSES.map(async (purpose) => [
      purpose,
      await retryOnConflict(() =>
        ensureAuthority(context, cluster, purpose, { ...options, initialized }),
      ),
    ]),
  );
  const entries = results.map((result) => {
    if (result.status === "rejected") throw result.reason;
    return result.value;
  });
  const authorities = Object.fromEntries(entries) as Authorities;
  const { now, algorithm } = options;
  await retryOnConflict(() =>
    ensureKubeconfig(context, cluster, authorities.ca, { now, algorithm }),
  );
  return authorities;
}

/** For an orphaning deletion: the machines stay, so the keys to them must outlive the Cluster. */
export async function keepClusterSecrets(
  { objects }: Pick<Context, "objects">,
  cluster: StoredObject,
): Promise<void> {
  for (const purpose of [...PURPOSES, "kubeconfig"] as const) {
    await retryOnConflict(async () => {
      const secret = await objects.get(clusterSecretKey(cluster, purpose));
      if (!secret || !isMadeFor(secret, cluster)) return;
      await objects.apply(withOwner(secret, cluster, { isOwned: false }), secret);
    });
  }
}

/** A create fails if the Secret exists, so of two racing runs both end up with the winner's keys. */
async function ensureAuthority(
  context: Context,
  cluster: Cluster,
  purpose: Purpose,
  options: CertificateOptions & { initialized: boolean },
): Promise<KeyPair> {
  const secret = await readClusterSecret(context, cluster, purpose);
  if (secret) return checkedAuthority(secret, purpose, options.now);
  if (options.initialized) throw authorityNotFound(cluster, purpose);
  const { cert, key } = await generateAuthority(purpose, options);
  await context.objects.apply(manifestOf(cluster, purpose, { "tls.crt": cert, "tls.key": key }));
  return { cert, key };
}

async function ensureKubeconfig(
  context: Context,
  cluster: Cluster,
  authority: KeyPair,
  options: CertificateOptions,
): Promise<void> {
  const secret = await readClusterSecret(context, cluster, "kubeconfig");
  if (secret && !isMadeFor(secret, cluster)) return checkSuppliedKubeconfig(secret);
  const endpoint = endpointOf(cluster);
  if (!endpoint) return;
  const input = { clusterName: cluster.metadata.name, endpoint, authority };
  if (secret && isCurrent(bytesIn(secret, "value")?.toString() ?? "", input, options.now)) return;
  const value = await adminKubeconfig(input, options);
  if (!secret) {
    await context.objects.apply(manifestOf(cluster, "kubeconfig", { value }));
    return;
  }
  await context.objects.apply({ ...secret, stringData: { value } }, secret);
  const message = `${describeKey(keyOf(secret))} has a new certificate`;
  context.record({ type: "Normal", reason: "KubeconfigRenewed", message });
}

function checkSuppliedKubeconfig(secret: Secret): void {
  try {
    readKubeconfig(bytesIn(secret, "value")?.toString() ?? "", undefined);
  } catch (error) {
    if (!(error instanceof Blocked)) throw error;
    const message = `the key "value" of ${describeKey(keyOf(secret))} cannot be used: ${error.message}. Delete the Secret to have Slipway make one`;
    throw new Blocked(error.reason, message, { retries: true });
  }
}

/** One that upstream made, or an earlier Cluster of this name, is taken over, or it would go with its owner. */
async function readClusterSecret(
  { objects }: Context,
  cluster: Cluster,
  purpose: Purpose | "kubeconfig",
): Promise<Secret | undefined> {
  const secret = await objects.get(clusterSecretKey(cluster, purpose));
  const owner = secret?.metadata.ownerReferences?.find((each) => isMaker(each, secret, cluster));
  if (!secret || !owner || owner.uid === cluster.metadata.uid) return secret;
  return objects.apply(withOwner(secret, cluster, { isOwned: true }), secret);
}

/** Cluster API gives what it makes to the control plane or, before there was one, to a KubeadmConfig. */
function isMaker(owner: OwnerReference, secret: StoredObject, cluster: StoredObject): boolean {
  const isUpstream =
    isImported(secret) && ["KubeadmControlPlane", "KubeadmConfig"].includes(owner.kind);
  return isUpstream || namesOwner(owner, cluster);
}

function withOwner(
  secret: StoredObject,
  cluster: StoredObject,
  { isOwned }: { isOwned: boolean },
): Manifest {
  const others = secret.metadata.ownerReferences?.filter((each) => !isMaker(each, secret, cluster));
  const ownerReferences = [...(others ?? []), ...(isOwned ? [ownerReferenceTo(cluster)] : [])];
  return { ...secret, metadata: { ...secret.metadata, ownerReferences } };
}

function manifestOf(
  cluster: Cluster,
  purpose: Purpose | "kubeconfig",
  values: Record<string, string>,
): Manifest {
  const { name } = clusterSecretKey(cluster, purpose);
  return secretManifest({ name, clusterName: cluster.metadata.name, owner: cluster, values });
}

function keySettingsOf(controlPlane: StoredObject): Omit<CertificateOptions, "now"> {
  const settings = "spec.kubeadmConfigSpec.clusterConfiguration";
  const algorithm = valueAt(controlPlane, `${settings}.encryptionAlgorithm`);
  const days = valueAt(controlPlane, `${settings}.caCertificateValidityPeriodDays`);
  return {
    algorithm: isKeyAlgorithm(algorithm) ? algorithm : undefined,
    lifetime: typeof days === "number" && days > 0 ? days * DAY : undefined,
  };
}
