import type { PlannedResource } from "../../../../azure/reconcile/plan.ts";
import { disk } from "../../../../azure/types/disk.ts";
import { dataDisksOf, UNCACHED_STORAGE, type DataDiskSpec } from "../spec.ts";
import { imageOf } from "./image.ts";
import { idOf, type MachineInput } from "./input.ts";

interface VmDisk {
  name: string;
  diskSizeGB: number | undefined;
  managedDisk: DataDiskSpec["managedDisk"];
  [field: string]: unknown;
}

export function storageProfileOf(input: MachineInput): object {
  return {
    imageReference: imageOf(input).reference,
    osDisk: osDiskOf(input),
    dataDisks: vmDataDisksOf(input),
  };
}

/** The disks that the VM's create makes. An ephemeral one is no resource. */
export function planDisks(input: MachineInput): PlannedResource[] {
  const osDisks = input.spec.osDisk?.diffDiskSettings ? [] : [osDiskOf(input)];
  return [...osDisks, ...vmDataDisksOf(input)].map(({ name, diskSizeGB, managedDisk }) => ({
    type: disk,
    id: idOf(input, disk, name),
    prerequisites: [],
    desired: { sku: { name: managedDisk?.storageAccountType }, properties: { diskSizeGB } },
  }));
}

function osDiskOf({ name, spec }: MachineInput): VmDisk {
  const { diskSizeGB, cachingType, managedDisk, diffDiskSettings } = spec.osDisk ?? {};
  return {
    name: `${name}_OSDisk`,
    osType: "Linux",
    createOption: "FromImage",
    caching: cachingType || (diffDiskSettings ? "ReadOnly" : "None"),
    diskSizeGB,
    managedDisk,
    diffDiskSettings,
  };
}

function vmDataDisksOf({ name, spec }: MachineInput): VmDisk[] {
  return dataDisksOf(spec).map(({ nameSuffix, lun, diskSizeGB, cachingType, managedDisk }) => {
    const isUncached = UNCACHED_STORAGE.includes(managedDisk?.storageAccountType ?? "");
    return {
      name: `${name}_${nameSuffix}`,
      createOption: "Empty",
      lun,
      caching: cachingType || (isUncached ? "None" : "ReadWrite"),
      diskSizeGB,
      managedDisk,
    };
  });
}
