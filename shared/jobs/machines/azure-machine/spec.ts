import type { z } from "zod";
import type { azureMachineSpec } from "../../../model/cluster-api/azure-machine.ts";

export type AzureMachineSpec = z.infer<typeof azureMachineSpec>;
export type NicSpec = NonNullable<AzureMachineSpec["networkInterfaces"]>[number];
export type DataDiskSpec = NonNullable<AzureMachineSpec["dataDisks"]>[number];

/** These can only be data disks, and have no host cache. */
export const UNCACHED_STORAGE = ["UltraSSD_LRS", "PremiumV2_LRS"];

/** The NICs, whichever spelling the spec uses. There is at least one. */
export function nicsOf(spec: AzureMachineSpec): NicSpec[] {
  const { networkInterfaces, subnetName, acceleratedNetworking } = spec;
  return networkInterfaces?.length ? networkInterfaces : [{ subnetName, acceleratedNetworking }];
}

/** Each data disk with its LUN. One that names none gets the lowest that is free. */
export function dataDisksOf({
  dataDisks = [],
}: AzureMachineSpec): (DataDiskSpec & { lun: number })[] {
  const taken = new Set(dataDisks.map(({ lun }) => lun));
  const free = dataDisks.map((_, lun) => lun).filter((lun) => !taken.has(lun));
  return dataDisks.map((disk) => ({ ...disk, lun: disk.lun ?? free.shift() ?? 0 }));
}

export function usesUltraDisks({
  additionalCapabilities,
  dataDisks = [],
}: AzureMachineSpec): boolean {
  return (
    additionalCapabilities?.ultraSSDEnabled ??
    dataDisks.some(({ managedDisk }) => managedDisk?.storageAccountType === "UltraSSD_LRS")
  );
}

/** The ARM ids of the identities to attach. */
export function userIdentitiesOf({
  identity,
  userAssignedIdentities = [],
}: AzureMachineSpec): string[] {
  if (identity !== "UserAssigned") return [];
  return userAssignedIdentities.map(({ providerID }) => armIdIn(providerID));
}

/** CAPZ accepts `azure:///subscriptions/…`, `azure://subscriptions/…` and a bare id. */
export function armIdIn(providerID: string): string {
  return providerID.replace(/^(azure:\/\/)?\/?/, "/");
}
