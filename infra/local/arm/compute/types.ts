import { z } from "zod";
import type { Root } from "../state/model.ts";
import { same } from "../state/resource-id.ts";
import type { Link, ResourceContext, ResourceType, SideEffect } from "../types/resource-type.ts";
import { word } from "../types/schema.ts";
import {
  changeNotAllowed,
  computeError,
  invalidParameter,
  notAllowed,
  parseBody,
} from "./errors.ts";
import { AVAILABILITY_SET, DISK, disksOf, EXTENSION, isVm, VIRTUAL_MACHINE } from "./model.ts";
import type { Vm, VmProperties } from "./model.ts";
import { renderAvailabilitySet, renderDisk, renderExtension, renderVm } from "./render.ts";
import { faultDomainsIn } from "./sizes.ts";
import { storageType, type VmModel, vmSchema } from "./vm-schema.ts";

const extensionSchema = z.object({
  publisher: z.string().min(1),
  type: z.string().min(1),
  typeHandlerVersion: z.string().regex(/^\d+\.\d+$/, "expected a version such as 1.0"),
  autoUpgradeMinorVersion: z.boolean().default(false),
  enableAutomaticUpgrade: z.boolean().optional(),
  forceUpdateTag: z.string().optional(),
  settings: z.looseObject({}).default({}),
});

/** `protectedSettings` is dropped, since no read shows it and nothing here runs it. */
export const extension: ResourceType = {
  name: EXTENSION,
  noun: "VMExtension",
  tracked: true,
  accept({ properties, previous }) {
    const accepted = parseBody(extensionSchema, properties);
    if (
      previous &&
      (previous.publisher !== accepted.publisher || previous.type !== accepted.type)
    ) {
      throw changeNotAllowed("type");
    }
    return accepted;
  },
  render: (child, { root }) => renderExtension(child, root),
};

interface Attachment extends Link {
  deleteOption?: string | undefined;
}

function attachmentsOf(model: VmModel): Attachment[] {
  const nics = model.networkProfile.networkInterfaces.map(({ id, properties }) => ({
    id,
    ...properties,
  }));
  const disks = disksOf(model)
    .filter(({ diffDiskSettings }) => !diffDiskSettings)
    .map(({ managedDisk, deleteOption }) => ({ id: managedDisk!.id!, deleteOption }));
  return [...nics, ...disks];
}

/** A disk names its VM in `managedBy`. A disk or NIC outlives its VM, unless its deleteOption is Delete. */
function followVm(
  before: Root | undefined,
  after: Root | undefined,
  state: ResourceContext["state"],
): SideEffect[] {
  const [had = [], has = []] = [before, after].map((vm) =>
    isVm(vm) ? attachmentsOf(vm.properties.model) : [],
  );
  const lost = had.filter(({ id }) => !has.some((kept) => same(kept.id, id)));
  return [...lost, ...has].flatMap((attachment): SideEffect[] => {
    const root = state.root(attachment.id);
    if (!root) return [];
    if (!after && attachment.deleteOption === "Delete") return [{ remove: root }];
    const managedBy = lost.includes(attachment) ? undefined : after?.id;
    if (!same(root.type, DISK) || root.envelope.managedBy === managedBy) return [];
    return [{ save: { ...root, envelope: { ...root.envelope, managedBy } } }];
  });
}

export const virtualMachine: ResourceType<VmProperties> = {
  name: VIRTUAL_MACHINE,
  noun: "VM",
  zonal: true,
  inEdgeZones: true,
  children: [extension],
  accept: ({ properties }) => ({ model: parseBody(vmSchema, properties), version: 1 }),
  // One that was stored as sent has no model.
  weakLinks: ({ model }) =>
    model
      ? [...attachmentsOf(model), ...(model.availabilitySet ? [model.availabilitySet] : [])]
      : [],
  uniqueNames: ({ identity }) => (identity?.principalId ? [identity.principalId] : []),
  sideEffects: followVm,
  onProvisioned: ({ power, nextPower, version, ...rest }) => ({
    ...rest,
    power: nextPower ?? power,
    version: power ? version : version + 1,
    error: undefined,
  }),
  onFailed: (properties, error) => ({ ...properties, nextPower: undefined, error }),
  render: (_, { root, apiVersion }) => renderVm(root as Vm, apiVersion),
};

const diskSchema = z.object({
  creationData: z.looseObject({
    createOption: word("Empty", "FromImage", "Copy", "Import", "Restore", "Upload"),
  }),
  diskSizeGB: z.int().min(1).max(32_767),
  osType: word("Linux", "Windows").optional(),
  networkAccessPolicy: word("AllowAll", "AllowPrivate", "DenyAll").optional(),
  publicNetworkAccess: word("Enabled", "Disabled").optional(),
  encryption: z.looseObject({}).optional(),
});

export const disk: ResourceType<z.infer<typeof diskSchema>> = {
  name: DISK,
  noun: "Disk",
  zonal: true,
  inEdgeZones: true,
  acceptSku: (_, wanted, previous) => parseBody(storageType, wanted ?? previous ?? "Standard_LRS"),
  accept({ id, properties, previous }) {
    const accepted = parseBody(diskSchema, properties);
    if (!previous) return accepted;
    if (previous.creationData.createOption !== accepted.creationData.createOption)
      throw changeNotAllowed("creationData");
    if (accepted.diskSizeGB < previous.diskSizeGB)
      throw computeError(400, "BadRequest", `${id} cannot shrink.`);
    return accepted;
  },
  render: (_, context) => renderDisk(context),
  whenInUse: ({ name }, user) => notAllowed(`The disk ${name} is attached to the VM ${user.id}.`),
};

const setSchema = z.object({
  platformUpdateDomainCount: z.int().min(1).max(20).default(5),
  platformFaultDomainCount: z.int().min(1).default(3),
});

export const availabilitySet: ResourceType<z.infer<typeof setSchema>> = {
  name: AVAILABILITY_SET,
  noun: "AvailabilitySet",
  acceptSku: (_, wanted, previous) =>
    parseBody(word("Classic", "Aligned"), wanted ?? previous ?? "Classic"),
  accept({ properties, previous, envelope: { location, sku } }) {
    const accepted = parseBody(setSchema, properties);
    const most = sku?.name === "Aligned" ? faultDomainsIn(location) : 3;
    if (accepted.platformFaultDomainCount > most) {
      throw invalidParameter(
        "platformFaultDomainCount",
        `${location} has at most ${most} fault domains.`,
      );
    }
    for (const count of setSchema.keyof().options) {
      if (previous && previous[count] !== accepted[count]) throw changeNotAllowed(count);
    }
    return accepted;
  },
  render: (_, context) => renderAvailabilitySet(context),
  whenInUse: ({ name }, user) =>
    notAllowed(`The availability set ${name} still has the VM ${user.id}.`),
};
