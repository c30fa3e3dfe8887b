import type { RequiredAction } from "../../../azure/identity/access-check.ts";
import { groupId } from "../../../azure/client/resource-id.ts";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { azureMachineSpec } from "../../../model/cluster-api/azure-machine.ts";
import { isCluster, type Cluster } from "../../../model/cluster-api/cluster.ts";
import { hasMachinesOn } from "../../../model/cluster-api/enrolment.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type StoredObject } from "../../../model/object.ts";
import type { MachineSettings } from "../../../runtime/machine-settings.ts";
import { kubeadmControlPlaneKey, readWorkers } from "../cluster/members.ts";
import { clusterGroupOf, type ClusterNetwork } from "./azure-cluster.ts";
import { roleScopeOf } from "./plan/role.ts";
import { userIdentitiesOf, type AzureMachineSpec } from "./spec.ts";

const COMPUTE = "Microsoft.Compute";
const NETWORK = "Microsoft.Network";

/** Where a control plane, in either API version, and a deployment or set name their template. */
const TEMPLATE_NAMES = [
  "spec.machineTemplate.infrastructureRef.name",
  "spec.machineTemplate.spec.infrastructureRef.name",
  "spec.template.spec.infrastructureRef.name",
];

/** For doctor: what an AzureCluster's identity needs for machines, which is nothing if they are off. */
export function machineActions(
  objects: ObjectReader,
  settings: Pick<MachineSettings, "onByDefault">,
): (azureCluster: StoredObject) => Promise<RequiredAction[]> {
  return async (azureCluster) => {
    const network = azureCluster["spec"] as ClusterNetwork;
    const needs: RequiredAction[] = [];
    for await (const other of objects.referrers(keyOf(azureCluster))) {
      if (!isCluster(other) || !hasMachinesOn(other, settings)) continue;
      if (!kubeadmControlPlaneKey(other)) continue;
      const specs = await machineSpecsOf(objects, other);
      needs.push(...clusterActions(network), ...specs.flatMap((spec) => actionsFor(spec, network)));
    }
    return needs;
  };
}

function clusterActions(network: ClusterNetwork): RequiredAction[] {
  const { vnet, subnets, apiServerLB } = network.networkSpec;
  const natRules = `${NETWORK}/loadBalancers/inboundNatRules`;
  const inGroup = [
    ...["virtualMachines", "availabilitySets", "disks"].flatMap((type) =>
      manage(`${COMPUTE}/${type}`),
    ),
    ...manage(`${NETWORK}/networkInterfaces`),
    `${NETWORK}/networkInterfaces/join/action`,
    `${NETWORK}/loadBalancers/backendAddressPools/join/action`,
    ...(apiServerLB?.type === "Public" ? [...manage(natRules), `${natRules}/join/action`] : []),
  ];
  const vnetId = `${groupId(network.subscriptionID, vnet.resourceGroup)}/providers/${NETWORK}/virtualNetworks/${vnet.name}`;
  const joinSubnet = `${NETWORK}/virtualNetworks/subnets/join/action`;
  return [
    ...at(clusterGroupOf(network), inGroup),
    ...subnets
      .filter(({ role }) => role !== "bastion")
      .flatMap(({ name }) => at(`${vnetId}/subnets/${name}`, [joinSubnet])),
  ];
}

function actionsFor(spec: AzureMachineSpec, network: ClusterNetwork): RequiredAction[] {
  const addresses = `${NETWORK}/publicIPAddresses`;
  const hasExtensions = spec.vmExtensions?.length || spec.disableVMBootstrapExtension === false;
  const roleScope = roleScopeOf({ spec, network });
  const identities = "Microsoft.ManagedIdentity/userAssignedIdentities";
  return [
    ...at(clusterGroupOf(network), [
      ...(spec.allocatePublicIP ? [...manage(addresses), `${addresses}/join/action`] : []),
      ...(hasExtensions ? [`${COMPUTE}/virtualMachines/extensions/write`] : []),
    ]),
    ...(roleScope ? at(roleScope, manage("Microsoft.Authorization/roleAssignments")) : []),
    ...userIdentitiesOf(spec).flatMap((id) =>
      at(id, [`${identities}/read`, `${identities}/assign/action`]),
    ),
  ];
}

/** A template that is missing or faulty shows in its Machines' conditions, and is passed over here. */
async function machineSpecsOf(
  objects: ObjectReader,
  cluster: Cluster,
): Promise<AzureMachineSpec[]> {
  const key = kubeadmControlPlaneKey(cluster);
  const owners = [key && (await objects.get(key)), ...(await readWorkers(cluster, objects))];
  const names = owners.flatMap((owner) =>
    TEMPLATE_NAMES.flatMap((path) => textAt(owner, path) || []),
  );
  const kind = { group: "infrastructure.cluster.x-k8s.io", kind: "AzureMachineTemplate" };
  const templates = await Promise.all(
    [...new Set(names)].map((name) => objects.get({ ...keyOf(cluster), ...kind, name })),
  );
  return templates.flatMap(
    (template) => azureMachineSpec.safeParse(valueAt(template, "spec.template.spec")).data ?? [],
  );
}

function manage(type: string): string[] {
  return ["read", "write", "delete"].map((verb) => `${type}/${verb}`);
}

function at(scope: string, actions: string[]): RequiredAction[] {
  return actions.map((action) => ({ action, scope }));
}
