import { SUBSCRIPTION } from "../../manifests.ts";
import { LOCATION, ZONES } from "../network-spec.ts";
import { capzTags, uidOf } from "../objects.ts";
import type { Site, SourceObject } from "./site.ts";

// What CAPZ does for one AzureMachine.

const NETWORK_API = "2023-05-01";
const COMPUTE_API = "2023-09-01";
const GALLERY = "/CommunityGalleries/ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019";
const CONTRIBUTOR = `/subscriptions/${SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c`;
const SSH_KEY =
  "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIDkGEMBTJLpQLyW2Tt0eGhDa0SZZw1hLbnHMTsN0Hk4x\n";

type Spec = SourceObject["spec"];

export interface VmRequest {
  name: string;
  spec: Spec;
  isControlPlane: boolean;
  version: string;
  zone: string | undefined;
  /** The control plane's or the deployment's, for a VM that has no zone. */
  availabilitySet: string | undefined;
  customData: string;
}

/** A template's spec as the AzureMachine has it, once the webhook and the controller have written. */
export function azureMachineSpecOf(site: Site, name: string, given: Spec, isControlPlane: boolean) {
  const { subnets } = site.network.azureCluster.spec.networkSpec;
  const subnetName = subnets[isControlPlane ? 0 : 1].name;
  const systemAssignedIdentityRole = {
    name: uidOf("RoleAssignment", { name }),
    definitionID: CONTRIBUTOR,
    scope: `/subscriptions/${SUBSCRIPTION}/`,
  };
  return {
    identity: "None",
    ...given,
    ...(given.identity === "SystemAssigned" && { systemAssignedIdentityRole }),
    sshPublicKey: given.sshPublicKey || btoa(SSH_KEY),
    osDisk: { cachingType: "None", ...given.osDisk },
    diagnostics: { boot: { storageAccountType: "Managed" } },
    networkInterfaces: (given.networkInterfaces ?? [{}]).map((nic: object) => ({
      privateIPConfigs: 1,
      subnetName,
      ...nic,
    })),
    providerID: `azure://${computeId(site, "virtualMachines", name)}`,
  };
}

/** Returns the VM's private address. */
export async function createVm(site: Site, request: VmRequest): Promise<string> {
  const { arm } = site;
  const { name, spec, isControlPlane, zone, availabilitySet } = request;
  const nic = await createNic(site, request);
  const set = availabilitySet
    ? await arm.put(computeId(site, "availabilitySets", availabilitySet), COMPUTE_API, {
        ...envelopeOf(site, spec, { name: availabilitySet, role: "common" }),
        sku: { name: "Aligned" },
        properties: { platformFaultDomainCount: 2 },
      })
    : undefined;
  const identities = spec.userAssignedIdentities?.map(({ providerID }: Spec) => [
    providerID.replace("azure://", ""),
    {},
  ]);
  const vm = await arm.put(computeId(site, "virtualMachines", name), COMPUTE_API, {
    ...envelopeOf(site, spec, { name, role: isControlPlane ? "control-plane" : "node" }),
    zones: zone && [zone],
    identity:
      spec.identity === "None"
        ? undefined
        : {
            type: spec.identity,
            userAssignedIdentities: identities && Object.fromEntries(identities),
          },
    properties: {
      ...vmPropertiesOf(request),
      availabilitySet: set && { id: set.id },
      networkProfile: { networkInterfaces: [{ id: nic.id, properties: { primary: true } }] },
    },
  });
  const role = spec.systemAssignedIdentityRole;
  if (role) {
    const id = `${role.scope}providers/Microsoft.Authorization/roleAssignments/${role.name}`;
    const { principalId } = vm.identity;
    const properties = { principalId, principalType: "ServicePrincipal" };
    await arm.put(id, "2022-04-01", {
      properties: { ...properties, roleDefinitionId: role.definitionID },
    });
  }
  return nic.properties.ipConfigurations[0].properties.privateIPAddress;
}

/** Until it became a choice, CAPZ gave every VM this, and the spec does not say so. */
export function addBootstrapExtension(site: Site, vm: string) {
  const name = "CAPZ.Linux.Bootstrapping";
  const commandToExecute = "test -f /run/cluster-api/bootstrap-success.complete";
  const publisher = "Microsoft.Azure.ContainerUpstream";
  const settings = { typeHandlerVersion: "1.0", protectedSettings: { commandToExecute } };
  const body = { location: LOCATION, properties: { publisher, type: name, ...settings } };
  return site.arm.put(
    `${computeId(site, "virtualMachines", vm)}/extensions/${name}`,
    COMPUTE_API,
    body,
  );
}

async function createNic(site: Site, { name, spec, isControlPlane }: VmRequest) {
  const { arm, network, sshPorts } = site;
  const { ids, azureCluster, cluster } = network;
  const idOf = (path: string) => `${ids.group}/providers/Microsoft.Network/${path}`;
  const address =
    spec.allocatePublicIP &&
    (await arm.put(idOf(`publicIPAddresses/pip-${name}`), NETWORK_API, {
      location: LOCATION,
      // It gets the cluster's tags and all of its zones, and not the machine's.
      tags: capzTags(
        cluster.metadata.name,
        { name: `pip-${name}` },
        azureCluster.spec.additionalTags,
      ),
      zones: ZONES,
      sku: { name: "Standard" },
      properties: { publicIPAddressVersion: "IPv4", publicIPAllocationMethod: "Static" },
    }));
  const primary: Record<string, unknown> = { publicIPAddress: address && { id: address.id } };
  if (isControlPlane) {
    const frontendPort = sshPorts.length === 0 ? 22 : 2200 + sshPorts.length;
    sshPorts.push(frontendPort);
    const ports = { protocol: "Tcp", frontendPort, backendPort: 22, idleTimeoutInMinutes: 4 };
    const frontendIPConfiguration = { id: ids.apiServerFrontend };
    // An internal load balancer gets the rule too, but no NIC is attached to it.
    const { id } = await arm.put(`${ids.apiServerLB}/inboundNatRules/${name}`, NETWORK_API, {
      properties: { ...ports, frontendIPConfiguration, enableFloatingIP: false },
    });
    if (azureCluster.spec.networkSpec.apiServerLB.type === "Public")
      primary["loadBalancerInboundNatRules"] = [{ id }];
    const pools = [ids.controlPlaneOutboundPool ?? [], ids.apiServerPool].flat();
    primary["loadBalancerBackendAddressPools"] = pools.map((pool) => ({ id: pool }));
  }
  const subnet = { id: isControlPlane ? ids.controlPlaneSubnet : ids.nodeSubnet };
  const configuration = (index: number) => ({
    name: index === 0 ? "pipConfig" : `${name}-nic-${index}`,
    properties: {
      subnet,
      privateIPAllocationMethod: "Dynamic",
      primary: index === 0,
      ...(index === 0 && primary),
    },
  });
  const length = spec.networkInterfaces[0].privateIPConfigs;
  return arm.put(idOf(`networkInterfaces/${name}-nic`), NETWORK_API, {
    ...envelopeOf(site, spec, { name: `${name}-nic` }),
    properties: {
      enableAcceleratedNetworking: false,
      enableIPForwarding: spec.enableIPForwarding ?? false,
      ipConfigurations: Array.from({ length }, (_, index) => configuration(index)),
    },
  });
}

function vmPropertiesOf({ name, spec, version, customData }: VmRequest) {
  const { osType, diskSizeGB, cachingType: caching } = spec.osDisk;
  const image = `${GALLERY}/Images/capi-ubun2-2404/Versions/${version.slice(1)}`;
  const publicKeys = [
    { path: "/home/capi/.ssh/authorized_keys", keyData: atob(spec.sshPublicKey) },
  ];
  return {
    hardwareProfile: { vmSize: spec.vmSize },
    storageProfile: {
      imageReference: { communityGalleryImageId: image },
      osDisk: { name: `${name}_OSDisk`, createOption: "FromImage", osType, diskSizeGB, caching },
      dataDisks: (spec.dataDisks ?? []).map((disk: Spec) => ({
        name: `${name}_${disk.nameSuffix}`,
        createOption: "Empty",
        lun: disk.lun,
        diskSizeGB: disk.diskSizeGB,
        caching: disk.cachingType,
      })),
    },
    osProfile: {
      computerName: name,
      adminUsername: "capi",
      customData: btoa(customData),
      linuxConfiguration: { disablePasswordAuthentication: true, ssh: { publicKeys } },
    },
    diagnosticsProfile: { bootDiagnostics: { enabled: true } },
  };
}

function envelopeOf({ network }: Site, spec: Spec, labels: { name: string; role?: string }) {
  const cluster = network.cluster.metadata.name;
  const additional = {
    ...network.azureCluster.spec.additionalTags,
    ...spec.additionalTags,
    [`kubernetes.io_cluster_${cluster}`]: "owned",
  };
  return { location: LOCATION, tags: capzTags(cluster, labels, additional) };
}

function computeId({ network }: Site, collection: string, name: string) {
  return `${network.ids.group}/providers/Microsoft.Compute/${collection}/${name}`;
}
