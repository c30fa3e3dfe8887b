import { z } from "zod";
import { flag, group, listOf } from "../fields.ts";
import { choice, textsByName, text, texts, integer } from "./fields.ts";

const image = z.lazy(() => {
  const version = z.string().describe("The image's version, or latest.");
  const plan = {
    publisher: z.string().describe("Who publishes it."),
    offer: z.string().describe("The publisher's offer."),
    sku: z.string().describe("The variant of that offer."),
  };
  const inGallery = {
    gallery: z.string().describe("The gallery's name."),
    name: z.string().describe("The image's name."),
    version,
  };
  return z.strictObject({
    id: text("An image's ARM id."),
    marketplace: group("A Marketplace image.", {
      ...plan,
      version,
      thirdPartyImage: flag("Whether it needs a purchase plan."),
    }),
    computeGallery: group("An image in a compute gallery.", {
      ...inGallery,
      subscriptionID: text("A private gallery's subscription."),
      resourceGroup: text("A private gallery's group."),
      plan: group("The purchase plan of the image that it was built from.", plan),
    }),
    sharedGallery: group("The older spelling of computeGallery.", {
      ...inGallery,
      subscriptionID: z.string().describe("The gallery's subscription."),
      resourceGroup: z.string().describe("The gallery's group."),
      ...z.object(plan).partial().shape,
    }),
  });
});

const disk = z.lazy(() => {
  const diskEncryptionSet = group("Encrypts it with your own key.", { id: text("Its ARM id.") });
  return z.strictObject({
    cachingType: choice("How the host caches it.", ["None", "ReadOnly", "ReadWrite"]),
    managedDisk: group("How it is stored.", {
      storageAccountType: text("Such as Premium_LRS."),
      diskEncryptionSet,
      securityProfile: group("For a confidential VM.", {
        diskEncryptionSet,
        securityEncryptionType: choice("What is encrypted.", [
          "VMGuestStateOnly",
          "DiskWithVMGuestState",
        ]),
      }),
    }),
  });
});

export const azureMachineSpec = z.lazy(() =>
  z.strictObject({
    vmSize: z.string().describe("Such as Standard_D2s_v3."),
    providerID: text("The VM's id, once it exists."),
    failureDomain: text("Its zone."),
    image: image.optional().describe("What it boots. Give one source."),
    sshPublicKey: text("An SSH public key, in base64."),
    additionalTags: textsByName("More tags for its Azure resources."),

    osDisk: group("The disk that it boots from.", {
      ...disk.unwrap().shape,
      osType: text("Linux or Windows."),
      diskSizeGB: integer("Its size."),
      diffDiskSettings: group("Makes it ephemeral.", {
        option: z.enum(["Local"]).describe("Always Local."),
        placement: choice("Where it is kept.", ["CacheDisk", "NvmeDisk", "ResourceDisk"]),
      }),
    }),
    dataDisks: listOf("More disks.", 64, {
      ...disk.unwrap().shape,
      nameSuffix: z.string().describe("Follows the machine's name in the disk's."),
      diskSizeGB: z.int32().describe("Its size."),
      lun: integer("Its logical unit number."),
    }),
    additionalCapabilities: group("Optional hardware.", {
      ultraSSDEnabled: flag("Whether ultra disks can be attached."),
    }),

    networkInterfaces: listOf("Its NICs, the primary one first.", 64, {
      subnetName: text("One of the AzureCluster's subnets."),
      privateIPConfigs: integer("How many private addresses it has."),
      acceleratedNetworking: flag("Whether it bypasses the host's switch."),
    }),
    subnetName: text("The older spelling of networkInterfaces[0].subnetName."),
    acceleratedNetworking: flag("The older spelling of the same field in networkInterfaces."),
    allocatePublicIP: flag("Whether it has a public address."),
    enableIPForwarding: flag("Whether it may pass on others' packets."),
    dnsServers: texts("The addresses of its DNS servers."),

    identity: choice("Its managed identity.", ["None", "SystemAssigned", "UserAssigned"]),
    userAssignedIdentities: listOf("For UserAssigned.", 1000, {
      providerID: z.string().describe("The identity's ARM id."),
    }),
    systemAssignedIdentityRole: group("The role of a SystemAssigned identity.", {
      name: text("The assignment's GUID."),
      definitionID: text("The role's ARM id."),
      scope: text("Where the role applies."),
    }),
    roleAssignmentName: text("The older spelling of systemAssignedIdentityRole.name."),
    securityProfile: group("How it is protected.", {
      encryptionAtHost: flag("Whether the host encrypts its disks."),
      securityType: choice("Its isolation.", ["ConfidentialVM", "TrustedLaunch"]),
      uefiSettings: group("Its firmware.", {
        secureBootEnabled: flag("Whether it boots only signed code."),
        vTpmEnabled: flag("Whether it has a virtual TPM."),
      }),
    }),

    spotVMOptions: group("Makes it a Spot VM.", {
      evictionPolicy: choice("What an eviction does.", ["Deallocate", "Delete"]),
      maxPrice: z.union([z.number(), z.string()]).optional().describe("US dollars an hour."),
    }),
    capacityReservationGroupID: text("The ARM id of reserved capacity to use."),
    virtualMachineScaleSetID: text("The ARM id of a flexible scale set to join."),
    diagnostics: group("What Azure records of it.", {
      boot: group("Its console log.", {
        storageAccountType: z
          .enum(["Managed", "UserManaged", "Disabled"])
          .describe("Where the log is kept."),
        userManaged: group("Your own storage account.", {
          storageAccountURI: z.string().describe("Its blob endpoint."),
        }),
      }),
    }),
    vmExtensions: listOf("VM extensions to install.", 100, {
      name: z.string().describe("The extension's name."),
      publisher: z.string().describe("Who publishes it."),
      version: z.string().describe("Its version."),
      settings: textsByName("Its settings."),
      protectedSettings: textsByName("Those that Azure keeps secret."),
    }),
    disableExtensionOperations: flag("Whether all extensions are forbidden."),
    disableVMBootstrapExtension: flag("Leaves out the extension that reports on bootstrap."),
  }),
);
