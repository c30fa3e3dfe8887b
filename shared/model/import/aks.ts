import { ADOPT, ADOPT_RESOURCES, AKS_KINDS, aksKindOf } from "../cluster-api/aks.ts";
import { isAksCluster, isAksControlPlane, isAksPool, isMachinePool } from "../cluster-api/aks.ts";
import { poolInfrastructureKey } from "../cluster-api/machine-pool.ts";
import { fieldAt, textAt } from "../json/json-values.ts";
import { describeKey, keyOf, type Manifest, type StoredObject } from "../object.ts";
import { isAso, RECONCILE_POLICY } from "./aso.ts";
import { annotationOf, embeddedIn, outsideReferences } from "./embedded.ts";
import { ownSignInNote, textInSecret } from "./identities.ts";
import { unreadiness, withCapzRecords } from "./networks.ts";
import type { ImportRules, SourceCluster } from "./rules.ts";

const CREDENTIAL_FROM = "serviceoperator.azure.com/credential-from";

/** These belong to whoever has their managed cluster. */
const WITHIN_CLUSTER = ["ManagedCluster", "ManagedClustersAgentPool", "MaintenanceConfiguration"];

export const aksRules: ImportRules = {
  copy(copy, original, source) {
    if (isAksControlPlane(keyOf(copy))) return controlPlaneCopy(copy, source);
    return isPlaceholderAuthority(original, source) ? undefined : copy;
  },
  obstacles: (source) =>
    isAksCluster(source.cluster)
      ? [...otherWorkers(source), ...missingCredentials(source), ...outsideReferences(source)]
      : [],
  unsettled: ({ objects }) => objects.filter((each) => aksKindOf(keyOf(each))).flatMap(unreadiness),
  notes: (source) => [...signInNotes(source), ...foreignVnetNotes(source)],
};

/** CAPZ tags nothing in its ASO API, and does not tag a cluster that it has adopted. */
function controlPlaneCopy(copy: Manifest, source: SourceCluster): Manifest {
  const tag = `sigs.k8s.io_cluster-api-provider-azure_cluster_${source.cluster.metadata.name}`;
  const managedCluster = source.objects.find(
    (each) => isAso(each) && each.kind === "ManagedCluster",
  );
  const isTagged = fieldAt(managedCluster, ["status", "tags", tag]) === "owned";
  const ids = managedByAso(source).flatMap((each) => textAt(each, "status.id") ?? []);
  // Only what ASO has made decides the list, and never what someone has written at the source.
  const { [ADOPT_RESOURCES]: _, ...others } = copy.metadata.annotations ?? {};
  const annotations = {
    ...others,
    ...(managedCluster && !isTagged && { [ADOPT]: "true" }),
    ...(ids.length > 0 && { [ADOPT_RESOURCES]: ids.toSorted().join(",") }),
  };
  const marked = { ...copy, metadata: { ...copy.metadata, annotations } };
  return copy.kind === AKS_KINDS.managed.controlPlane ? withCapzRecords(marked, source) : marked;
}

/** The embedded policy decides, because a pause sets that of every ASO object to `skip`. */
function managedByAso({ objects }: SourceCluster): StoredObject[] {
  const managed = objects
    .flatMap(embeddedIn)
    .filter((each) => annotationOf(each, RECONCILE_POLICY) !== "skip");
  const isEmbedded = ({ kind, metadata }: StoredObject): boolean =>
    managed.some(
      (each) => textAt(each, "kind") === kind && textAt(each, "metadata.name") === metadata.name,
    );
  return objects.filter(
    (each) => isAso(each) && !WITHIN_CLUSTER.includes(each.kind) && isEmbedded(each),
  );
}

/** CAPZ stores AKS's certificate beside a made-up key, for self-managed nodes to join with. */
function isPlaceholderAuthority(
  { kind, metadata }: StoredObject,
  { cluster }: SourceCluster,
): boolean {
  return (
    isAksCluster(cluster) && kind === "Secret" && metadata.name === `${cluster.metadata.name}-ca`
  );
}

function otherWorkers({ objects }: SourceCluster): string[] {
  const isSelfManaged = (object: StoredObject): boolean =>
    isMachinePool(object)
      ? !isAksPool(poolInfrastructureKey(object))
      : object.kind === "MachineDeployment";
  return objects
    .filter(isSelfManaged)
    .map(
      (each) =>
        `${describeKey(keyOf(each))} joins self-managed nodes to AKS, and Slipway runs only AKS's own pools; move its work to one, and delete it`,
    );
}

function missingCredentials(source: SourceCluster): string[] {
  const { controlPlane, name, secret } = credentialsOf(source) ?? {};
  if (!controlPlane || secret) return [];
  return [
    `${describeKey(keyOf(controlPlane))} has no Secret ${name} in its namespace, and Slipway cannot use ASO's global credential; ` +
      "at the source, create that Secret with AZURE_SUBSCRIPTION_ID, AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET",
  ];
}

function signInNotes(source: SourceCluster): string[] {
  const { secret } = credentialsOf(source) ?? {};
  const value = (key: string): string => textInSecret(secret, key) ?? "";
  if (!secret || value("AZURE_CLIENT_SECRET") || value("AZURE_CLIENT_CERTIFICATE")) return [];
  const type = /^podidentity$/i.test(value("AUTH_MODE")) ? "UserAssignedMSI" : "WorkloadIdentity";
  return [ownSignInNote(secret, type, value("AZURE_CLIENT_ID"))];
}

function foreignVnetNotes({ objects }: SourceCluster): string[] {
  const controlPlane = objects.find(({ kind }) => kind === AKS_KINDS.managed.controlPlane);
  const [group, own] = ["virtualNetwork.resourceGroup", "resourceGroupName"].map((path) =>
    textAt(controlPlane, `spec.${path}`),
  );
  if (!controlPlane || !group || group.toLowerCase() === own?.toLowerCase()) return [];
  return [
    `${describeKey(keyOf(controlPlane))} has its VNet in another resource group, ${group}, so Slipway never changes or deletes that VNet, even if CAPZ made it`,
  ];
}

/** For the ASO API: the Secret that the ManagedCluster names. */
function credentialsOf({
  objects,
}: SourceCluster):
  { controlPlane: StoredObject; name: string; secret?: StoredObject | undefined } | undefined {
  const controlPlane = objects.find(({ kind }) => kind === AKS_KINDS.aso.controlPlane);
  if (!controlPlane) return undefined;
  const main = embeddedIn(controlPlane).find((each) => textAt(each, "kind") === "ManagedCluster");
  const name = annotationOf(main, CREDENTIAL_FROM) ?? "aso-credential";
  const secret = objects.find((each) => each.kind === "Secret" && each.metadata.name === name);
  return { controlPlane, name, secret };
}
