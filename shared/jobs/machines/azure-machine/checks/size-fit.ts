import type { MachineInput } from "../plan/input.ts";
import { nicsOf, usesUltraDisks } from "../spec.ts";
import { capabilityOf, type Sku } from "./sizes.ts";

/** kubeadm refuses less. */
const MIN_CPUS = 2;
const MIN_MEMORY_GB = 2;

/** Why the subscription cannot have this size in the machine's region and zone, if it cannot. */
export function whyUnavailable(
  { spec, network, placement: { zone } }: MachineInput,
  size: Sku,
): string | undefined {
  const subject = `size ${spec.vmSize} is not available in ${network.location}`;
  const everywhere = size.restrictions.find(({ type }) => type === "Location");
  if (everywhere) return `${subject} (${everywhere.reasonCode})`;
  const closed = size.restrictions.flatMap(({ restrictionInfo }) => restrictionInfo?.zones ?? []);
  const open = size.locationInfo
    .flatMap(({ zones }) => zones)
    .filter((each) => !closed.includes(each));
  if (!zone || open.includes(zone)) return undefined;
  const elsewhere =
    open.length > 0 ? `only in zone ${open.toSorted().join(", ")}` : "nor in any other";
  return `${subject} zone ${zone}, ${elsewhere}`;
}

/** What the machine needs and its size lacks. Each completes "size X …". */
export function shortfallsOf({ spec, placement }: MachineInput, size: Sku): string[] {
  const { osDisk, dataDisks = [], securityProfile: { securityType, encryptionAtHost } = {} } = spec;
  const has = (name: string): boolean => capabilityOf(size, name) === "True";
  const amount = (name: string): number => Number(capabilityOf(size, name) ?? Infinity);
  const nics = nicsOf(spec);
  const cpus = Math.min(amount("vCPUs"), amount("vCPUsAvailable"));
  const storage = [osDisk, ...dataDisks].map((disk) => disk?.managedDisk?.storageAccountType ?? "");
  const lacks: [unknown, string][] = [
    [cpus < MIN_CPUS, `has ${cpus} vCPU, and a node needs ${MIN_CPUS}`],
    [
      amount("MemoryGB") < MIN_MEMORY_GB,
      `has ${amount("MemoryGB")} GB of memory, and a node needs ${MIN_MEMORY_GB}`,
    ],
    [
      amount("MaxDataDiskCount") < dataDisks.length,
      `takes at most ${amount("MaxDataDiskCount")} spec.dataDisks`,
    ],
    [
      amount("MaxNetworkInterfaces") < nics.length,
      `takes at most ${amount("MaxNetworkInterfaces")} spec.networkInterfaces`,
    ],
    [
      nics.some((nic) => nic.acceleratedNetworking) && !has("AcceleratedNetworkingEnabled"),
      "has no acceleratedNetworking",
    ],
    [
      storage.some((type) => type.startsWith("Premium")) && !has("PremiumIO"),
      "takes no Premium storageAccountType",
    ],
    [
      osDisk?.diffDiskSettings && !has("EphemeralOSDiskSupported"),
      "has no ephemeral disk for spec.osDisk.diffDiskSettings",
    ],
    [spec.spotVMOptions && !has("LowPriorityCapable"), "is not sold as a Spot VM"],
    [encryptionAtHost && !has("EncryptionAtHostSupported"), "has no encryptionAtHost"],
    [securityType === "TrustedLaunch" && has("TrustedLaunchDisabled"), "has no TrustedLaunch"],
    [
      securityType === "ConfidentialVM" && !capabilityOf(size, "ConfidentialComputingType"),
      "is not a ConfidentialVM size",
    ],
    [
      usesUltraDisks(spec) && !takesUltraDisks(size, placement.zone),
      `takes no ultra disks ${placement.zone ? `in zone ${placement.zone}` : "outside a zone"}`,
    ],
    [
      !spec.image && capabilityOf(size, "CpuArchitectureType") === "Arm64",
      "is Arm64, which the default image is not, so it needs spec.image",
    ],
  ];
  return lacks.flatMap(([isLacking, message]) => (isLacking ? message : []));
}

function takesUltraDisks(size: Sku, zone: string | undefined): boolean {
  const inZone = size.locationInfo
    .flatMap(({ zoneDetails }) => zoneDetails)
    .filter((details) => zone && [...details.name, ...details.Name].includes(zone));
  return [size, ...inZone].some((holder) => capabilityOf(holder, "UltraSSDAvailable") === "True");
}
