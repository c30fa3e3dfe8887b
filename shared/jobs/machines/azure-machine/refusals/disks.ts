import type { Problem } from "../../../../model/problem.ts";
import { UNCACHED_STORAGE, type AzureMachineSpec, type DataDiskSpec } from "../spec.ts";
import { idProblems, problem, repeatsIn } from "./rules.ts";

const ENCRYPTION_SET = "Microsoft.Compute/diskEncryptionSets";
const FOR_ANY_DISK = [
  "Standard_LRS",
  "StandardSSD_LRS",
  "StandardSSD_ZRS",
  "Premium_LRS",
  "Premium_ZRS",
];

export function* diskProblems(spec: AzureMachineSpec): Iterable<Problem> {
  const { osDisk = {}, dataDisks = [] } = spec;
  const { osType, diskSizeGB, diffDiskSettings, managedDisk, cachingType } = osDisk;
  if (osType && osType !== "Linux") {
    yield problem(
      "osDisk.osType",
      `${JSON.stringify(osType)} is not supported: Slipway makes only Linux machines`,
    );
  }
  if (diskSizeGB !== undefined && (diskSizeGB < 1 || diskSizeGB > 4095)) {
    yield problem("osDisk.diskSizeGB", "must be from 1 to 4095");
  }
  yield* storageProblems("osDisk", managedDisk, FOR_ANY_DISK);
  if (diffDiskSettings && managedDisk?.diskEncryptionSet) {
    yield problem(
      "osDisk.managedDisk.diskEncryptionSet",
      "cannot be used on an ephemeral disk; remove it, or diffDiskSettings",
    );
  }
  if (diffDiskSettings && cachingType && cachingType !== "ReadOnly") {
    yield problem("osDisk.cachingType", "must be ReadOnly on an ephemeral disk");
  }
  if (diffDiskSettings && spec.spotVMOptions?.evictionPolicy === "Deallocate") {
    yield problem(
      "spotVMOptions.evictionPolicy",
      "must be Delete, because a VM with an ephemeral disk cannot be deallocated",
    );
  }

  for (const [index, disk] of dataDisks.entries()) {
    yield* dataDiskProblems(`dataDisks[${index}]`, disk, spec);
  }
  for (const field of ["nameSuffix", "lun"] as const) {
    for (const index of repeatsIn(dataDisks.map((disk) => disk[field]))) {
      yield problem(
        `dataDisks[${index}].${field}`,
        "an earlier disk has the same; give each its own",
      );
    }
  }
}

function* dataDiskProblems(
  at: string,
  disk: DataDiskSpec,
  spec: AzureMachineSpec,
): Iterable<Problem> {
  const { nameSuffix, diskSizeGB, lun = 0, managedDisk, cachingType } = disk;
  const storage = managedDisk?.storageAccountType ?? "";
  if (!/^[\w.-]*\w$/.test(nameSuffix) || nameSuffix.toLowerCase() === "osdisk") {
    yield problem(
      `${at}.nameSuffix`,
      'use letters, digits, "_", "." or "-", ending in a letter or digit, and not "OSDisk"',
    );
  }
  if (diskSizeGB < 4 || diskSizeGB > 32_767)
    yield problem(`${at}.diskSizeGB`, "must be from 4 to 32767");
  if (lun < 0 || lun > 63) yield problem(`${at}.lun`, "must be from 0 to 63");
  yield* storageProblems(at, managedDisk, [...FOR_ANY_DISK, ...UNCACHED_STORAGE]);
  if (UNCACHED_STORAGE.includes(storage) && cachingType && cachingType !== "None") {
    yield problem(`${at}.cachingType`, `must be None on ${storage}`);
  }
  if (storage === "UltraSSD_LRS" && spec.additionalCapabilities?.ultraSSDEnabled === false) {
    yield problem(
      `${at}.managedDisk.storageAccountType`,
      "needs additionalCapabilities.ultraSSDEnabled, which is false",
    );
  }
  if (managedDisk?.securityProfile) {
    yield problem(
      `${at}.managedDisk.securityProfile`,
      "Azure allows this only on osDisk; remove it",
    );
  }
}

function* storageProblems(
  at: string,
  managed: DataDiskSpec["managedDisk"],
  types: string[],
): Iterable<Problem> {
  const { storageAccountType, diskEncryptionSet, securityProfile } = managed ?? {};
  if (storageAccountType && !types.includes(storageAccountType)) {
    yield problem(`${at}.managedDisk.storageAccountType`, `must be one of ${types.join(", ")}`);
  }
  const sets = {
    diskEncryptionSet,
    "securityProfile.diskEncryptionSet": securityProfile?.diskEncryptionSet,
  };
  for (const [field, set] of Object.entries(sets)) {
    if (set) yield* idProblems(`${at}.managedDisk.${field}.id`, set.id ?? "", ENCRYPTION_SET);
  }
}

export function* securityProblems({
  securityProfile = {},
  osDisk,
}: AzureMachineSpec): Iterable<Problem> {
  const { securityType, uefiSettings = {}, encryptionAtHost } = securityProfile;
  const { securityEncryptionType: encrypts, diskEncryptionSet } =
    osDisk?.managedDisk?.securityProfile ?? {};
  const onDisk = "osDisk.managedDisk.securityProfile";
  if ((securityType === "ConfidentialVM") !== Boolean(encrypts)) {
    yield problem(
      "securityProfile.securityType",
      `ConfidentialVM and ${onDisk}.securityEncryptionType go together; give both, or neither`,
    );
  }
  if (encrypts && !uefiSettings.vTpmEnabled) {
    yield problem("securityProfile.uefiSettings.vTpmEnabled", "must be true on a confidential VM");
  }
  if (encrypts === "DiskWithVMGuestState") {
    if (!uefiSettings.secureBootEnabled) {
      yield problem(
        "securityProfile.uefiSettings.secureBootEnabled",
        `must be true with ${encrypts}`,
      );
    }
    if (encryptionAtHost)
      yield problem("securityProfile.encryptionAtHost", `cannot be used with ${encrypts}`);
  } else if (diskEncryptionSet) {
    yield problem(
      `${onDisk}.diskEncryptionSet`,
      "needs securityEncryptionType: DiskWithVMGuestState",
    );
  }
  if (!securityType && (uefiSettings.secureBootEnabled || uefiSettings.vTpmEnabled)) {
    yield problem(
      "securityProfile.uefiSettings",
      "needs securityType TrustedLaunch or ConfidentialVM",
    );
  }
}
