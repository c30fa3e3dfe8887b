import { z } from "zod";
import { parseResourceId, same } from "../state/resource-id.ts";
import { word } from "../types/schema.ts";

const ignored = z
  .unknown()
  .transform(() => undefined)
  .optional();
const unchecked = z.looseObject({}).optional();

function idOf(type: string): z.ZodType<string> {
  const message = `expected the full id of a ${type}`;
  return z.string().refine((id) => same(parseResourceId(id)?.type, type), message);
}

const linkTo = (type: string): z.ZodType<{ id: string }> => z.object({ id: idOf(type) });
const encryptionSet = linkTo("Microsoft.Compute/diskEncryptionSets").optional();
const deleteOption = word("Delete", "Detach").optional();

export const storageType = word(
  "Standard_LRS",
  "StandardSSD_LRS",
  "StandardSSD_ZRS",
  "Premium_LRS",
  "Premium_ZRS",
  "PremiumV2_LRS",
  "UltraSSD_LRS",
);

const disk = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z0-9]([\w.-]{0,78}\w)?$/i, "expected a name of up to 80 characters")
    .optional(),
  createOption: word("FromImage", "Empty", "Attach"),
  caching: word("None", "ReadOnly", "ReadWrite").optional(),
  diskSizeGB: z.int().min(1).max(32_767).optional(),
  writeAcceleratorEnabled: z.boolean().optional(),
  deleteOption,
  managedDisk: z
    .strictObject({
      id: idOf("Microsoft.Compute/disks").optional(),
      storageAccountType: storageType.optional(),
      diskEncryptionSet: encryptionSet,
      securityProfile: z
        .strictObject({
          securityEncryptionType: word(
            "VMGuestStateOnly",
            "DiskWithVMGuestState",
            "NonPersistedTPM",
          ).optional(),
          diskEncryptionSet: encryptionSet,
        })
        .optional(),
    })
    .optional(),
});

const osDisk = disk.extend({
  osType: word("Linux", "Windows").optional(),
  diffDiskSettings: z
    .strictObject({
      option: word("Local"),
      placement: word("CacheDisk", "ResourceDisk", "NvmeDisk").optional(),
    })
    .optional(),
});

const dataDisk = disk.extend({
  lun: z.int().min(0).max(63),
  toBeDetached: z.boolean().optional(),
  diskIOPSReadWrite: z.int().optional(),
  diskMBpsReadWrite: z.int().optional(),
});

const imageReference = z.strictObject({
  id: z.string().optional(),
  communityGalleryImageId: z.string().optional(),
  sharedGalleryImageId: z.string().optional(),
  publisher: z.string().optional(),
  offer: z.string().optional(),
  sku: z.string().optional(),
  version: z.string().optional(),
  exactVersion: z.string().optional(),
});

const osProfile = z.strictObject({
  computerName: z.string(),
  adminUsername: z.string(),
  adminPassword: z.string().optional(),
  customData: z.string().optional(),
  linuxConfiguration: z
    .strictObject({
      disablePasswordAuthentication: z.boolean().optional(),
      ssh: z
        .strictObject({
          publicKeys: z.array(z.strictObject({ path: z.string(), keyData: z.string() })),
        })
        .optional(),
      provisionVMAgent: z.boolean().optional(),
      enableVMAgentPlatformUpdates: z.boolean().optional(),
      patchSettings: unchecked,
    })
    .optional(),
  windowsConfiguration: unchecked,
  secrets: z.array(z.unknown()).default([]),
  allowExtensionOperations: z.boolean().default(true),
  requireGuestProvisionSignal: z.boolean().default(true),
});

const nic = z.strictObject({
  id: idOf("Microsoft.Network/networkInterfaces"),
  properties: z.strictObject({ primary: z.boolean().optional(), deleteOption }).optional(),
});

export const vmSchema = z.strictObject({
  hardwareProfile: z.strictObject({ vmSize: z.string(), vmSizeProperties: unchecked }),
  storageProfile: z.strictObject({
    imageReference,
    osDisk: osDisk.default({ createOption: "FromImage" }),
    dataDisks: z.array(dataDisk).default([]),
    diskControllerType: word("SCSI", "NVMe").optional(),
  }),
  osProfile,
  networkProfile: z.strictObject({ networkInterfaces: z.array(nic).min(1) }),
  availabilitySet: linkTo("Microsoft.Compute/availabilitySets").optional(),
  priority: word("Regular", "Spot").optional(),
  evictionPolicy: word("Deallocate", "Delete").optional(),
  billingProfile: z.strictObject({ maxPrice: z.number().optional() }).optional(),
  securityProfile: z
    .strictObject({
      encryptionAtHost: z.boolean().optional(),
      securityType: word("TrustedLaunch", "ConfidentialVM", "Standard").optional(),
      uefiSettings: unchecked,
    })
    .optional(),
  additionalCapabilities: z
    .strictObject({
      ultraSSDEnabled: z.boolean().optional(),
      hibernationEnabled: z.boolean().optional(),
    })
    .optional(),
  diagnosticsProfile: z
    .strictObject({
      bootDiagnostics: z
        .strictObject({ enabled: z.boolean().optional(), storageUri: z.url().optional() })
        .optional(),
    })
    .optional(),
  capacityReservation: z
    .strictObject({
      capacityReservationGroup: linkTo("Microsoft.Compute/capacityReservationGroups").optional(),
    })
    .optional(),
  proximityPlacementGroup: linkTo("Microsoft.Compute/proximityPlacementGroups").optional(),
  licenseType: z.string().optional(),
  provisioningState: ignored,
  vmId: ignored,
  timeCreated: ignored,
  instanceView: ignored,
});

export const identitySchema = z.object({
  type: word("None", "SystemAssigned", "UserAssigned", "SystemAssigned, UserAssigned").default(
    "None",
  ),
  userAssignedIdentities: z
    .record(idOf("Microsoft.ManagedIdentity/userAssignedIdentities"), z.object({}))
    .optional(),
});

export const planSchema = z.object({
  name: z.string(),
  publisher: z.string(),
  product: z.string(),
});

export type VmModel = z.infer<typeof vmSchema>;
export type AttachedDisk = z.infer<typeof osDisk> & { lun?: number };
export type ImageReference = z.infer<typeof imageReference>;
export type OsProfile = z.infer<typeof osProfile>;
export type Plan = z.infer<typeof planSchema>;
