import { azureWithSubnet, GROUP, location, nic, NIC } from "./azure.ts";

export const COMPUTE = `${GROUP}/providers/Microsoft.Compute`;
export const VM = `${COMPUTE}/virtualMachines/vm`;
export const OS_DISK = `${COMPUTE}/disks/vm_OSDisk`;
export const SET = `${COMPUTE}/availabilitySets/set`;
export const IDENTITY = `${GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/nodes`;
export const GALLERY = "ClusterAPI-f72ceb4f-5159-4c26-a0fe-2ea738f0d019";
export const CUSTOM_DATA = "#cloud-config\nruncmd: [kubeadm]\n";

const KEY = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), Buffer.alloc(32, 7)]);

export const communityImage = (version = "1.33.4") => ({
  communityGalleryImageId: `/CommunityGalleries/${GALLERY}/Images/capi-ubun2-2404/Versions/${version}`,
});

export const emptyDisk = {
  location,
  properties: { creationData: { createOption: "Empty" }, diskSizeGB: 32 },
};

export const alignedSet = { location, sku: { name: "Aligned" } };

/** `properties` are added to the VM's. `osProfile`, `osDisk` and `storage` are merged into theirs. */
export const vm = ({
  nicId = NIC,
  vmSize = "Standard_D2s_v3",
  keyData = `ssh-ed25519 ${KEY.toString("base64")}`,
  osProfile = {},
  osDisk = {},
  storage = {},
  properties = {},
  ...envelope
} = {}) => ({
  location,
  ...envelope,
  properties: {
    hardwareProfile: { vmSize },
    networkProfile: { networkInterfaces: [{ id: nicId }] },
    storageProfile: {
      imageReference: communityImage(),
      osDisk: { name: "vm_OSDisk", createOption: "FromImage", ...osDisk },
      ...storage,
    },
    osProfile: {
      computerName: "vm",
      adminUsername: "capi",
      customData: Buffer.from(CUSTOM_DATA).toString("base64"),
      linuxConfiguration: {
        disablePasswordAuthentication: true,
        ssh: { publicKeys: [{ path: "/home/capi/.ssh/authorized_keys", keyData }] },
      },
      ...osProfile,
    },
    ...properties,
  },
});

export const assignmentId = (scope: string, number = 1) =>
  `${scope}/providers/Microsoft.Authorization/roleAssignments/00000000-0000-4000-8000-00000000000${number}`;

export const assignment = (more = {}) => ({
  properties: {
    roleDefinitionId:
      "/providers/Microsoft.Authorization/roleDefinitions/b24988ac-6180-42a0-ab88-20f7382dd24c",
    principalId: "99999999-0000-4000-8000-000000000000",
    principalType: "ServicePrincipal",
    ...more,
  },
});

export const ephemeral = { diffDiskSettings: { option: "Local" } };

export async function azureWithNic() {
  const azure = await azureWithSubnet();
  await azure.create(NIC, nic());
  return azure;
}

export async function azureWithVm(body = vm()) {
  const azure = await azureWithNic();
  await azure.create(VM, body);
  return azure;
}
