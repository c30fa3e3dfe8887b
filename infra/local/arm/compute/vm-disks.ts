import { notFound } from "../errors.ts";
import type { Root } from "../state/model.ts";
import { groupIdOf, same } from "../state/resource-id.ts";
import { guidFrom, type State } from "../state/state.ts";
import { findClash } from "../types/resource-type.ts";
import { computeError, invalidParameter, notAllowed } from "./errors.ts";
import type { ResolvedImage } from "./images.ts";
import { DISK, disksOf, type Vm, vmUsing } from "./model.ts";
import { type Size, supportsEphemeralDisk } from "./sizes.ts";
import type { AttachedDisk, VmModel } from "./vm-schema.ts";

/** Gives a disk that a VM's definition describes its name, id and defaults. */
export function completeDisk<Disk extends AttachedDisk>(
  state: State,
  vm: Vm,
  disk: Disk,
  size: Size,
): Disk {
  const isOs = disk.lun === undefined;
  const attached = disk.createOption === "Attach" ? requireFreeDisk(state, vm, disk) : undefined;
  const unique = guidFrom(`${vm.guid} ${disk.lun}`).replaceAll("-", "");
  const generated = `${vm.name}_${isOs ? "OsDisk_1" : `disk${disk.lun! + 2}`}_${unique}`;
  const name = attached?.name ?? disk.name ?? generated;
  const usual = size.premium && !disk.diffDiskSettings ? "Premium_LRS" : "Standard_LRS";
  return {
    ...disk,
    name,
    caching: disk.caching ?? (disk.diffDiskSettings ? "ReadOnly" : isOs ? "ReadWrite" : "None"),
    deleteOption: disk.deleteOption ?? (disk.diffDiskSettings ? "Delete" : "Detach"),
    diskSizeGB: attached?.properties.diskSizeGB ?? disk.diskSizeGB,
    managedDisk: {
      ...disk.managedDisk,
      storageAccountType:
        attached?.envelope.sku?.name ?? disk.managedDisk?.storageAccountType ?? usual,
      id: attached?.id ?? `${groupIdOf(vm.id)}/providers/${DISK}/${name}`,
    },
  };
}

function requireFreeDisk(state: State, vm: Vm, { managedDisk }: AttachedDisk): Root {
  if (!managedDisk?.id) throw invalidParameter("managedDisk.id", "A disk to attach needs an id.");
  const disk = state.root(managedDisk.id);
  if (!disk || disk.envelope.location !== vm.envelope.location) throw notFound(managedDisk.id);
  const user = vmUsing(state, disk.id);
  if (user && user.id !== vm.id) throw notAllowed(`${disk.id} is attached to ${user.id}.`);
  if (
    !disk.envelope.sku?.name.endsWith("ZRS") &&
    disk.envelope.zones?.join() !== vm.envelope.zones?.join()
  ) {
    throw computeError(400, "BadRequest", `${disk.id} is not in the zone of ${vm.id}.`);
  }
  return disk;
}

function checkEphemeral(model: VmModel, size: Size): void {
  const { diffDiskSettings, caching, diskSizeGB = 0, managedDisk } = model.storageProfile.osDisk;
  if (!diffDiskSettings) return;
  const refusal = (message: string): Error => computeError(400, "NotSupported", message);
  if (!supportsEphemeralDisk(size))
    throw refusal(`The size ${size.name} has no ephemeral OS disk.`);
  if (caching !== "ReadOnly") throw refusal("An ephemeral OS disk's caching must be ReadOnly.");
  const { placement = size.cacheGb > 0 ? "CacheDisk" : "ResourceDisk" } = diffDiskSettings;
  const room = { CacheDisk: size.cacheGb, ResourceDisk: size.temporaryGb, NvmeDisk: 0 }[placement];
  if (diskSizeGB > room) {
    throw refusal(
      `An ephemeral OS disk of ${diskSizeGB} GB does not fit the ${room} GB ${placement} of ${size.name}.`,
    );
  }
  if (managedDisk?.diskEncryptionSet)
    throw refusal("An ephemeral OS disk takes no encryption set.");
  if (model.priority === "Spot" && model.evictionPolicy !== "Delete") {
    throw refusal("A spot VM with an ephemeral OS disk needs the eviction policy Delete.");
  }
}

function checkDisk(
  state: State,
  { envelope, properties }: Vm,
  disk: AttachedDisk,
  size: Size,
): void {
  const {
    storageAccountType: type = "",
    diskEncryptionSet,
    securityProfile,
  } = disk.managedDisk ?? {};
  const isOs = disk.lun === undefined;
  const target = isOs ? "osDisk" : "dataDisk";
  if (disk.createOption === (isOs ? "Empty" : "FromImage")) {
    throw invalidParameter(
      `${target}.createOption`,
      `${disk.name} cannot be ${disk.createOption}.`,
    );
  }
  if (!disk.diskSizeGB)
    throw invalidParameter(`${target}.diskSizeGB`, `${disk.name} needs a size.`);
  if (/^(Premium|Ultra)/.test(type) && !size.premium) {
    throw notAllowed(`The size ${size.name} does not support ${type} disks.`);
  }
  if (/^(PremiumV2|Ultra)/.test(type) && (isOs || disk.caching !== "None")) {
    throw invalidParameter(`${target}.caching`, `${type} is only for data disks with no caching.`);
  }
  if (type === "UltraSSD_LRS" && !properties.model.additionalCapabilities?.ultraSSDEnabled) {
    throw invalidParameter(
      "additionalCapabilities.ultraSSDEnabled",
      `${disk.name} needs ultraSSDEnabled.`,
    );
  }
  for (const set of [diskEncryptionSet, securityProfile?.diskEncryptionSet]) {
    if (set && state.root(set.id)?.envelope.location !== envelope.location) throw notFound(set.id);
  }
}

export function checkDisks(
  state: State,
  vm: Vm,
  size: Size,
  image: Pick<ResolvedImage, "diskGb">,
): void {
  const { model } = vm.properties;
  const { osDisk, dataDisks } = model.storageProfile;
  if (dataDisks.length > size.dataDisks) {
    throw notAllowed(`The size ${size.name} takes at most ${size.dataDisks} data disks.`);
  }
  const clash =
    findClash(dataDisks, ({ lun }) => String(lun)) ??
    findClash(disksOf(model), ({ name }) => name!);
  if (clash)
    throw invalidParameter(
      "dataDisks",
      `${clash[0].name} and ${clash[1].name} have the same lun or name.`,
    );
  if (osDisk.diskSizeGB! < image.diskGb) {
    throw notAllowed(
      `The OS disk of ${osDisk.diskSizeGB} GB is smaller than its image, of ${image.diskGb} GB.`,
    );
  }
  for (const disk of disksOf(model)) checkDisk(state, vm, disk, size);
  checkEphemeral(model, size);
}

/** The disks that Azure makes for this write. They take the VM's tags. An ephemeral disk is no resource. */
export function disksToMake(state: State, vm: Vm, now: number): Root[] {
  const wanted = disksOf(vm.properties.model).filter(
    ({ createOption, diffDiskSettings, managedDisk }) =>
      createOption !== "Attach" &&
      !diffDiskSettings &&
      !same(vmUsing(state, managedDisk!.id!)?.id, vm.id),
  );
  return wanted.map(({ name = "", createOption, diskSizeGB, osType, managedDisk = {} }) => {
    const { id = "", storageAccountType = "", diskEncryptionSet } = managedDisk;
    if (state.root(id)) {
      const message = `The disk ${name} already exists in the resource group, and can only be attached.`;
      throw computeError(409, "ConflictingUserInput", message, id);
    }
    const { location, tags, zones } = vm.envelope;
    const encryption = diskEncryptionSet && {
      type: "EncryptionAtRestWithCustomerKey",
      diskEncryptionSetId: diskEncryptionSet.id,
    };
    return {
      id,
      name,
      type: DISK,
      state: "Succeeded",
      envelope: { location, tags, zones, sku: { name: storageAccountType } },
      properties: { osType, creationData: { createOption }, diskSizeGB, encryption },
      etag: "",
      guid: guidFrom(`${vm.guid} ${id}`),
      createdAt: now,
      children: [],
    };
  });
}
