import type { Arm } from "../../../azure/client/arm.ts";
import { nameOf, sameId } from "../../../azure/client/resource-id.ts";
import { ownClientIds } from "../../../azure/identity/own-identities.ts";
import { readIdentity } from "../../../azure/identity/resolve.ts";
import { sameName } from "../../../azure/network/names.ts";
import { hasOwnerTag } from "../../../azure/reconcile/ownership/identify.ts";
import type { AzureServices } from "../../../azure/reconcile/scope.ts";
import { resourceGroup } from "../../../azure/types/resource-group.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { APPROVED } from "../../../model/annotations.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { azureMachineSpec } from "../../../model/cluster-api/azure-machine.ts";
import {
  revisionKey,
  templateIn,
  type Snapshot,
} from "../../../model/cluster-api/class-revision.ts";
import { topologySpecOf } from "../../../model/cluster-api/cluster-topology.ts";
import { CLONED_FROM_NAME } from "../../../model/cluster-api/labels.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { describeKey, keyOf, type Manifest, type StoredObject } from "../../../model/object.ts";
import { approvalFor, haveSameRights, isApproved, specIn } from "./approval.ts";
import { clusterGroupOf, identityKeyOf } from "./azure-cluster.ts";
import { sharesClientSecret } from "./azure-json.ts";
import type { VmIdentity } from "./checks/identities.ts";
import type { MachineInput } from "./plan/input.ts";
import { roleScopeOf } from "./plan/role.ts";
import { userIdentitiesOf } from "./spec.ts";
import { ownerTagOf } from "./tags.ts";

/** Contributor, and the built-in roles with less that a node might be given. None can assign a role. */
const ORDINARY_ROLES = Object.values({
  contributor: "b24988ac-6180-42a0-ab88-20f7382dd24c",
  networkContributor: "4d97b98b-1d4f-4787-a291-c67834d212e7",
  virtualMachineContributor: "9980e02c-c2be-4d73-94e8-173b1dc7cf3c",
  reader: "acdd72a7-3385-48ef-bd42-f606fba81ae7",
});

interface Context {
  /** The AzureMachine, or its template. */
  object: StoredObject;
  objects: ObjectReader;
  services: Pick<AzureServices, "azure">;
}

/** Throws Blocked if the VM would get more than its cluster's rights, with no approval for that. */
export async function requireRights(
  context: Context,
  arm: Arm,
  cluster: Manifest,
  input: MachineInput,
  identities: VmIdentity[],
): Promise<void> {
  const inOthersGroup = await othersGroup(arm, input);
  // The default scope follows the AzureCluster, so approving a template says nothing about the group.
  if (inOthersGroup && !input.spec.systemAssignedIdentityRole?.scope) {
    const advice = `have an admin of all namespaces set spec.systemAssignedIdentityRole.scope to ${roleScopeOf(input)} in its template, then delete the Machines that failed`;
    throw notApproved(`${inOthersGroup}; ${advice}`);
  }
  const excess =
    wideRole(input) ??
    strongRole(input) ??
    inOthersGroup ??
    (await ownIdentity(context, identities)) ??
    (await othersIdentity(context, identities)) ??
    (await othersSecret(context, input));
  if (!excess) return;
  const { object, objects } = context;
  const lineage = (await lineageOf(objects, object, cluster)).filter((each) =>
    haveSameRights(each, object),
  );
  if (lineage.some(isApproved)) return;
  const origin = lineage.at(-1) ?? object;
  const message = `${excess}, which takes an admin of all namespaces; have one annotate ${describeKey(keyOf(origin))} ${APPROVED}: "${approvalFor(origin)}"`;
  throw notApproved(message);
}

function notApproved(message: string): Blocked {
  return new Blocked("IdentityNotApproved", message, { retries: true });
}

function wideRole(input: MachineInput): string | undefined {
  const scope = roleScopeOf(input);
  const group = `${clusterGroupOf(input.network)}/`.toLowerCase();
  if (!scope || `${scope}/`.toLowerCase().startsWith(group)) return undefined;
  return `spec.systemAssignedIdentityRole.scope: ${scope} is not within the cluster's resource group`;
}

function strongRole({ spec }: MachineInput): string | undefined {
  const id = spec.systemAssignedIdentityRole?.definitionID;
  if (!id || ORDINARY_ROLES.some((role) => sameName(role, nameOf(id)))) return undefined;
  return `spec.systemAssignedIdentityRole.definitionID: ${id} may allow more than Contributor does`;
}

/** An AzureCluster can name any group that exists, whatever else is in it. */
async function othersGroup(arm: Arm, input: MachineInput): Promise<string | undefined> {
  if (!roleScopeOf(input)) return undefined;
  const id = clusterGroupOf(input.network);
  const group = await arm.get({ id, apiVersion: resourceGroup.apiVersion });
  if (!group || hasOwnerTag({ ownerTag: ownerTagOf(input.clusterName) }, group)) return undefined;
  return `spec.identity: the VM would get a role in resource group ${nameOf(id)}, and that group is not this cluster's own`;
}

/** An identity that was approved for one namespace's VMs is not thereby every namespace's. */
async function othersIdentity(
  { object, objects }: Context,
  identities: VmIdentity[],
): Promise<string | undefined> {
  if (identities.length === 0) return undefined;
  const templates = { group: keyOf(object).group, kind: "AzureMachineTemplate" };
  for await (const other of objects.list?.(templates) ?? []) {
    if (other.metadata.namespace === object.metadata.namespace || !isApproved(other)) continue;
    const { data: spec } = azureMachineSpec.safeParse(specIn(other));
    const theirs = spec ? userIdentitiesOf(spec) : [];
    const shared = identities.find(({ id }) => theirs.some((each) => sameId(each, id)));
    if (shared) return `spec.userAssignedIdentities: another namespace's VMs use ${shared.id}`;
  }
  return undefined;
}

async function ownIdentity(
  { objects, services }: Context,
  identities: VmIdentity[],
): Promise<string | undefined> {
  if (identities.length === 0) return undefined;
  const own = await ownClientIds(objects, services.azure);
  const shared = identities.find(({ clientId }) => own.has(clientId.toLowerCase()));
  return shared && `spec.userAssignedIdentities: Slipway itself signs in as ${shared.id}`;
}

/** A namespace may use another's identity, but that is no right to read its Secret. */
async function othersSecret(
  { object, objects }: Context,
  { spec, network }: MachineInput,
): Promise<string | undefined> {
  const key = identityKeyOf(network);
  if (key.namespace === object.metadata.namespace) return undefined;
  if (!sharesClientSecret(spec, (await readIdentity(objects, key)).type)) return undefined;
  return `spec.identity: with no managed identity, the VM would get the client secret of ${describeKey(key)}`;
}

/** The object, the template that it was cloned from, and that template's original in the class. */
async function lineageOf(
  objects: ObjectReader,
  object: Manifest,
  cluster: Manifest,
): Promise<Manifest[]> {
  const { namespace: own = "" } = object.metadata;
  const originalOf = async (
    copy: Manifest | undefined,
    namespace: string,
  ): Promise<Manifest | undefined> => {
    const name = copy?.metadata.annotations?.[CLONED_FROM_NAME];
    return name
      ? objects.get({ ...keyOf(object), kind: "AzureMachineTemplate", namespace, name })
      : undefined;
  };
  const template = object.kind === "AzureMachine" ? await originalOf(object, own) : object;
  // A Cluster whose class is in another namespace was itself written by an admin of all namespaces.
  const inClass = await originalOf(template, topologySpecOf(cluster)?.classRef.namespace || own);
  const isAsItWas = inClass !== undefined && haveSameRights(inClass, object);
  const kept = isAsItWas || !template ? undefined : await inRevision(objects, template, cluster);
  return [object, kept ?? [], template ?? [], inClass ?? []].flat();
}

/** A Cluster that a wave holds back must still heal once its template has been edited or deleted. */
async function inRevision(
  objects: ObjectReader,
  copy: Manifest,
  cluster: Manifest,
): Promise<Manifest | undefined> {
  const revision = textAt(cluster, "status.class.revision");
  const name = copy.metadata.annotations?.[CLONED_FROM_NAME];
  const classRef = topologySpecOf(cluster)?.classRef;
  if (!revision || !name || !classRef) return undefined;
  const namespace = classRef.namespace || keyOf(cluster).namespace;
  const stored = await objects.get(revisionKey({ namespace, name: classRef.name }, revision));
  const snapshot = valueAt(stored, "spec") as Snapshot | undefined;
  return snapshot && templateIn(snapshot, { ...keyOf(copy), namespace, name });
}
