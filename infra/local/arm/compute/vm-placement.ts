import { badRequest, notFound } from "../errors.ts";
import type { Envelope } from "../state/model.ts";
import { groupIdOf, same, subscriptionOf } from "../state/resource-id.ts";
import type { State } from "../state/state.ts";
import { computeError, invalidParameter, notAllowed } from "./errors.ts";
import { type Vm, vmUsing } from "./model.ts";
import { type Size, sizeNamed, sizesIn, zonesOf } from "./sizes.ts";
import type { VmModel } from "./vm-schema.ts";

export function requireSize(name: string, { location, zones = [] }: Envelope): Size {
  const size = sizeNamed(name);
  if (!size) throw invalidParameter("vmSize", `There is no VM size '${name}'.`);
  if (zones.length > 1) throw invalidParameter("zones", "A VM can be in only one zone.");
  const [zone] = zones;
  const offered = sizesIn(location).includes(size) && !size.restricted;
  if (offered && (!zone || zonesOf(size, location).includes(zone))) return size;
  const place = zone ? `zone ${zone} of ${location}` : location;
  throw computeError(409, "SkuNotAvailable", `The size ${size.name} is not available in ${place}.`);
}

export function checkFeatures(model: VmModel, size: Size): void {
  const { priority, evictionPolicy, billingProfile, securityProfile = {} } = model;
  const lacks = (target: string, feature: string): Error =>
    invalidParameter(target, `The size ${size.name} does not support ${feature}.`);
  if (priority !== "Spot" && (evictionPolicy || billingProfile)) {
    throw invalidParameter(
      "priority",
      "Only a spot VM has an eviction policy or a billing profile.",
    );
  }
  if (priority === "Spot" && !size.spot) throw lacks("priority", "spot");
  const maxPrice = billingProfile?.maxPrice ?? -1;
  if (maxPrice !== -1 && maxPrice <= 0) {
    throw invalidParameter("billingProfile.maxPrice", "maxPrice must be -1, or above zero.");
  }
  const { encryptionAtHost, securityType, uefiSettings } = securityProfile;
  if (encryptionAtHost && !size.premium)
    throw lacks("securityProfile.encryptionAtHost", "encryption at host");
  if ((securityType === "ConfidentialVM") !== size.confidential) {
    throw lacks("securityProfile.securityType", `the security type ${securityType ?? "Standard"}`);
  }
  if (uefiSettings && !securityType) {
    throw invalidParameter("securityProfile.securityType", "uefiSettings need a security type.");
  }
}

export function checkAvailabilitySet(state: State, { id, envelope, properties }: Vm): void {
  const { availabilitySet, priority } = properties.model;
  if (!availabilitySet) return;
  if (envelope.zones) {
    throw computeError(400, "BadRequest", "A VM cannot be in both a zone and an availability set.");
  }
  if (priority === "Spot") throw notAllowed("A spot VM cannot be in an availability set.");
  const set = state.root(availabilitySet.id);
  if (!set || set.envelope.location !== envelope.location) throw notFound(availabilitySet.id);
  if (!same(groupIdOf(set.id), groupIdOf(id))) {
    throw computeError(400, "BadRequest", `${set.id} must be in the VM's resource group.`);
  }
  if (set.envelope.sku?.name !== "Aligned") {
    throw notAllowed(`A VM with managed disks needs an availability set with the Aligned sku.`);
  }
}

export function checkNics(state: State, vm: Vm, size: Size, now: number): void {
  const nics = vm.properties.model.networkProfile.networkInterfaces;
  if (nics.length > size.nics) {
    throw badRequest(
      "NetworkInterfaceCountExceeded",
      `The size ${size.name} takes at most ${size.nics} network interfaces.`,
    );
  }
  if (nics.length > 1 && nics.filter(({ properties }) => properties?.primary).length !== 1) {
    throw badRequest(
      "VirtualMachineMustHaveOneNetworkInterfaceAsPrimary",
      `Exactly one network interface of ${vm.id} must be primary.`,
    );
  }
  for (const { id } of nics) {
    const nic = state.root(id);
    const near =
      nic?.envelope.location === vm.envelope.location &&
      same(subscriptionOf(id), subscriptionOf(vm.id));
    if (!nic || !near) throw notFound(id);
    const user = vmUsing(state, id)?.id ?? nic.envelope.managedBy;
    if (user && !same(user, vm.id)) throw badRequest("NicInUse", `${id} is used by ${user}.`);
    if (nic.reserved && nic.reserved.until > now && !same(nic.reserved.by, vm.id)) {
      throw badRequest("NicReservedForAnotherVm", `${id} is reserved for ${nic.reserved.by}.`);
    }
    if (!user && nic.state !== "Succeeded") {
      throw badRequest("ReferencedResourceNotProvisioned", `${id} is in the ${nic.state} state.`);
    }
    if (nic.properties.enableAcceleratedNetworking && !size.accelerated) {
      throw badRequest(
        "VMSizeIsNotPermittedToEnableAcceleratedNetworking",
        `The size ${size.name} cannot use ${id}, which has accelerated networking.`,
      );
    }
  }
}
