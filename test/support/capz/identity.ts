import { createHash } from "node:crypto";
import type { StoredObject } from "../../../shared/model/object.ts";
import { identity as usualIdentity, SUBSCRIPTION } from "../manifests.ts";
import { CAPZ, controlledBy, sourceObject, sourceSecret } from "./objects.ts";

const PASSWORD = "the-password-of-the-service-principal";

export interface CapzIdentityOptions {
  name?: string;
  namespace?: string;
  /** Default: the identity's own. */
  secretNamespace?: string;
  /** Replaces fields of a ServicePrincipal that admits every namespace. */
  spec?: { type?: string; [field: string]: unknown };
}

/** An AzureClusterIdentity with its Secret, if its type has one. Clusters may share it. */
export function capzIdentity(options: CapzIdentityOptions = {}) {
  const { name = "cluster-identity", namespace = "default", secretNamespace = namespace } = options;
  const { type = "ServicePrincipal" } = options.spec ?? {};
  const { tenantID, clientID } = usualIdentity().spec;
  const clientSecret = { name: `${name}-secret`, namespace: secretNamespace };
  const secret = type.includes("ServicePrincipal")
    ? sourceSecret(clientSecret, { clientSecret: PASSWORD })
    : undefined;
  const labels = { "clusterctl.cluster.x-k8s.io/move-hierarchy": "true" };
  const spec = {
    type,
    tenantID,
    clientID,
    // Go writes an empty struct for a reference that is not set.
    clientSecret: secret ? clientSecret : {},
    allowedNamespaces: {},
    ...options.spec,
  };
  const identity = sourceObject(
    CAPZ,
    "AzureClusterIdentity",
    { name, namespace, labels },
    { spec },
  );
  const objects: StoredObject[] = secret ? [secret, identity] : [identity];
  return { identity, secret, objects };
}

export type CapzIdentity = ReturnType<typeof capzIdentity>;

/** Gives the identity the finalizer that CAPZ adds for each user, and returns the user's reference. */
export function useIdentity({ identity }: CapzIdentity, finalizer: string, user: string) {
  const { apiVersion, kind, metadata } = identity;
  const hash = createHash("sha224").update(user).digest("hex");
  metadata.finalizers = [...(metadata.finalizers ?? []), `${finalizer}/${hash}`];
  return { apiVersion, kind, name: metadata.name, namespace: metadata.namespace };
}

/** The Secret that CAPZ derives from an identity, for Azure Service Operator to sign in with. */
export function asoSecret(
  { identity, secret }: CapzIdentity,
  cluster: string,
  owner: StoredObject,
) {
  const metadata = {
    name: `${cluster}-aso-secret`,
    namespace: owner.metadata.namespace,
    labels: { [cluster]: "owned" },
    ownerReferences: [controlledBy(owner)],
  };
  return sourceSecret(metadata, {
    AZURE_SUBSCRIPTION_ID: SUBSCRIPTION,
    AZURE_TENANT_ID: identity.spec.tenantID,
    AZURE_CLIENT_ID: identity.spec.clientID,
    ...(secret ? { AZURE_CLIENT_SECRET: PASSWORD } : { AUTH_MODE: "workloadidentity" }),
  });
}
