import type { JsonObject } from "../http.ts";
import { tenantOf } from "../identity/user-assigned.ts";
import type { Resource, Root } from "../state/model.ts";
import { backReferences, type ResourceContext } from "../types/resource-type.ts";
import { withUpperCaseNames } from "../state/resource-id.ts";
import { type Vm, vmUsing } from "./model.ts";
import type { AttachedDisk } from "./vm-schema.ts";

const TRANSITIONS = { running: "starting", stopped: "stopping", deallocated: "deallocating" };

const timeOf = ({ createdAt = 0 }: Root): string => new Date(createdAt).toISOString();

export function etagOf({ properties }: Vm): string {
  return `"${properties.version}"`;
}

export function hasEtags(apiVersion: string): boolean {
  return apiVersion >= "2023-09-01";
}

/** A disk has no id while its VM is being made, and no size or type while that is deallocated. */
function renderAttached(vm: Vm, disk: AttachedDisk, apiVersion: string): JsonObject {
  const shown = {
    ...disk,
    deleteOption: apiVersion >= "2021-03-01" ? disk.deleteOption : undefined,
  };
  if (vm.properties.power === "deallocated") {
    return { ...shown, diskSizeGB: undefined, managedDisk: { id: disk.managedDisk?.id } };
  }
  if (vm.state !== "Creating" || disk.createOption === "Attach") return shown;
  const name = /_[0-9a-f]{32}$/.test(disk.name ?? "") ? undefined : disk.name;
  return { ...shown, name, managedDisk: { ...disk.managedDisk, id: undefined } };
}

export function renderInstanceView({ state, properties }: Vm): JsonObject {
  const { power, nextPower, error, model } = properties;
  const provisioning =
    state === "Failed"
      ? {
          code: `ProvisioningState/failed/${error?.code}`,
          level: "Error",
          displayStatus: "Provisioning failed",
          message: error?.message,
        }
      : {
          code: `ProvisioningState/${state.toLowerCase()}`,
          level: "Info",
          displayStatus: `Provisioning ${state.toLowerCase()}`,
        };
  const now = nextPower ? TRANSITIONS[nextPower] : power;
  const powered = now
    ? [{ code: `PowerState/${now}`, level: "Info", displayStatus: `VM ${now}` }]
    : [];
  const computerName = power === "running" ? model.osProfile.computerName : undefined;
  return { computerName, statuses: [provisioning, ...powered] };
}

/** What `statusOnly` lists: no tags, and nothing of the model. */
export function renderStatus(vm: Vm): JsonObject {
  const { id, name, type, guid, envelope } = vm;
  const properties = { vmId: guid, timeCreated: timeOf(vm), instanceView: renderInstanceView(vm) };
  return { name, id, type, location: envelope.location, zones: envelope.zones, properties };
}

export function renderVm(vm: Vm, apiVersion: string, withInstanceView = false): JsonObject {
  const { id, name, type, envelope, children } = vm;
  const { model, identity, plan } = vm.properties;
  const { osDisk, dataDisks } = model.storageProfile;
  return {
    name,
    id,
    type,
    ...envelope,
    plan,
    identity: identity && { ...identity, tenantId: identity.principalId && tenantOf(id) },
    properties: {
      ...model,
      storageProfile: {
        ...model.storageProfile,
        osDisk: renderAttached(vm, osDisk, apiVersion),
        dataDisks: dataDisks.map((disk) => renderAttached(vm, disk, apiVersion)),
      },
      provisioningState: vm.state,
      vmId: vm.guid,
      timeCreated: apiVersion >= "2021-11-01" ? timeOf(vm) : undefined,
      instanceView: withInstanceView ? renderInstanceView(vm) : undefined,
    },
    etag: hasEtags(apiVersion) ? etagOf(vm) : undefined,
    resources:
      children.length > 0 ? children.map((child) => renderExtension(child, vm)) : undefined,
  };
}

export function renderExtension(
  { name, id, type, tags, state, properties }: Resource,
  vm: Root,
): JsonObject {
  const { location } = vm.envelope;
  return {
    name,
    id,
    type,
    location,
    tags,
    properties: { ...properties, provisioningState: state },
  };
}

/** The largest size in GB, the name, the IOPS and the MB/s of each premium tier. */
const PREMIUM_TIERS = [
  [4, "P1", 120, 25],
  [8, "P2", 120, 25],
  [16, "P3", 120, 25],
  [32, "P4", 120, 25],
  [64, "P6", 240, 50],
  [128, "P10", 500, 100],
  [256, "P15", 1100, 125],
  [512, "P20", 2300, 150],
  [1024, "P30", 5000, 200],
  [2048, "P40", 7500, 250],
  [4096, "P50", 7500, 250],
  [8192, "P60", 16_000, 500],
  [16_384, "P70", 18_000, 750],
  [32_767, "P80", 20_000, 900],
] as const;

function performanceOf(sku: string, sizeGb: number): JsonObject {
  const premium = sku.startsWith("Premium_")
    ? PREMIUM_TIERS.find(([most]) => sizeGb <= most)
    : undefined;
  const [, tier, diskIOPSReadWrite = 500, diskMBpsReadWrite = 60] = premium ?? [];
  return { tier, diskIOPSReadWrite, diskMBpsReadWrite };
}

export function renderDisk({ root, state }: ResourceContext): JsonObject {
  const { name, id, type, envelope, properties, guid } = root;
  const sent = {
    name,
    id,
    type,
    ...envelope,
    properties: { ...properties, provisioningState: root.state },
  };
  if (root.state === "Updating") return sent;
  const power = vmUsing(state, id)?.properties.power;
  const attached = power === "deallocated" ? "Reserved" : "Attached";
  const sku = envelope.sku?.name ?? "";
  return {
    ...sent,
    sku: { name: sku, tier: /^(Premium|Ultra)/.exec(sku)?.[0] ?? "Standard" },
    properties: {
      ...performanceOf(sku, Number(properties.diskSizeGB)),
      networkAccessPolicy: "AllowAll",
      publicNetworkAccess: "Enabled",
      ...sent.properties,
      encryption: properties.encryption ?? { type: "EncryptionAtRestWithPlatformKey" },
      timeCreated: timeOf(root),
      diskState: envelope.managedBy ? attached : "Unattached",
      diskSizeBytes: Number(properties.diskSizeGB) * 2 ** 30,
      uniqueId: guid,
    },
  };
}

export function renderAvailabilitySet(context: ResourceContext): JsonObject {
  const { name, id, type, envelope, properties } = context.root;
  const members = backReferences(context, id, "/virtualMachines") ?? [];
  const virtualMachines = members.map((vm) => ({ id: withUpperCaseNames(vm.id) }));
  return { name, id, type, ...envelope, properties: { ...properties, virtualMachines } };
}
