import { gatewayError, notFound } from "../errors.ts";
import type { JsonObject } from "../http.ts";
import type { Azure } from "../resources/call.ts";
import { acceptEnvelope, parseDefinition } from "../resources/envelope.ts";
import type { Target } from "../resources/target.ts";
import { same, subscriptionOf } from "../state/resource-id.ts";
import { guidFrom, type State } from "../state/state.ts";
import { changeNotAllowed, computeError, invalidParameter, parseBody } from "./errors.ts";
import { checkPlan, resolveImage } from "./images.ts";
import { VIRTUAL_MACHINE, type Vm, type VmIdentity } from "./model.ts";
import { acceptOsProfile } from "./os-profile.ts";
import { checkQuota } from "./quota.ts";
import type { Size } from "./sizes.ts";
import { virtualMachine } from "./types.ts";
import { checkDisks, completeDisk } from "./vm-disks.ts";
import { checkAvailabilitySet, checkFeatures, checkNics, requireSize } from "./vm-placement.ts";
import { identitySchema, planSchema, type VmModel, vmSchema } from "./vm-schema.ts";

function acceptIdentity(state: State, sent: unknown, guid: string): VmIdentity | undefined {
  const { type, userAssignedIdentities = {} } = parseBody(identitySchema, sent);
  const ids = Object.keys(userAssignedIdentities);
  if (type.includes("UserAssigned") !== ids.length > 0) {
    throw gatewayError(
      400,
      "InvalidIdentityValues",
      "userAssignedIdentities and the type UserAssigned go together.",
    );
  }
  if (type === "None") return undefined;
  const assigned = ids.map((id) => {
    const identity = state.root(id);
    if (!identity)
      throw gatewayError(400, "FailedIdentityOperation", `The identity ${id} was not found.`);
    const { principalId, clientId } = identity.properties;
    return [id, { principalId, clientId }] as const;
  });
  return {
    type,
    principalId: type.includes("SystemAssigned") ? guidFrom(`principal ${guid}`) : undefined,
    userAssignedIdentities: ids.length > 0 ? Object.fromEntries(assigned) : undefined,
  };
}

/** Fills in the operating system and its disk. */
function completeNew(state: State, vm: Vm, size: Size): void {
  const { model, plan } = vm.properties;
  const storage = model.storageProfile;
  const image = resolveImage(state, storage.imageReference, vm.envelope.location);
  checkPlan(image, plan);
  if (image.architecture !== size.architecture) {
    throw computeError(
      400,
      "BadRequest",
      `The size ${size.name} cannot boot an ${image.architecture} image.`,
    );
  }
  const { osType, diskGb, exactVersion } = image;
  if ((storage.osDisk.osType ?? osType) !== osType) {
    throw invalidParameter("osDisk.osType", `The image's operating system is ${osType}.`);
  }
  model.osProfile = acceptOsProfile(model.osProfile, osType);
  storage.imageReference.exactVersion = exactVersion;
  storage.osDisk = completeDisk(state, vm, { diskSizeGB: diskGb, ...storage.osDisk, osType }, size);
  storage.dataDisks = storage.dataDisks.map((disk) => completeDisk(state, vm, disk, size));
  checkDisks(state, vm, size, image);
}

const FIXED: Record<string, (model: VmModel) => string | undefined> = {
  "osProfile.computerName": ({ osProfile }) => osProfile.computerName,
  "osProfile.adminUsername": ({ osProfile }) => osProfile.adminUsername,
  "linuxConfiguration.ssh.publicKeys": ({ osProfile }) =>
    JSON.stringify(osProfile.linuxConfiguration?.ssh),
  imageReference: ({ storageProfile }) =>
    JSON.stringify({ ...storageProfile.imageReference, exactVersion: undefined }),
  "availabilitySet.id": ({ availabilitySet }) => availabilitySet?.id,
  priority: ({ priority }) => priority ?? "Regular",
};

/** Keeps what was fixed at creation, and refuses a change to it. */
function completeUpdate(state: State, vm: Vm, size: Size, { properties: before }: Vm): void {
  const { model, customData } = vm.properties;
  for (const [target, read] of Object.entries(FIXED)) {
    if (!same(read(model), read(before.model))) throw changeNotAllowed(target);
  }
  if (customData !== undefined && customData !== before.customData)
    throw changeNotAllowed("customData");
  const { osDisk, dataDisks } = before.model.storageProfile;
  if (!same(model.storageProfile.osDisk.name ?? osDisk.name, osDisk.name))
    throw changeNotAllowed("osDisk.name");
  vm.properties.customData = before.customData;
  model.osProfile = before.model.osProfile;
  model.storageProfile = {
    ...before.model.storageProfile,
    dataDisks: model.storageProfile.dataDisks.map(
      (disk) =>
        dataDisks.find(({ lun, name }) => lun === disk.lun && same(name, disk.name ?? name)) ??
        completeDisk(state, vm, disk, size),
    ),
  };
  checkDisks(state, vm, size, { diskGb: 0 });
}

/** The VM as this PUT would leave it. Throws whatever Azure would refuse it for. */
export function proposeVm(
  { state, clock }: Azure,
  target: Target,
  body: JsonObject,
  before: Vm | undefined,
): Vm {
  // A read lists a VM's extensions as `resources`, which a write ignores.
  const { resources: _, ...sent } = body;
  const definition = parseDefinition(sent);
  const { id, name } = before ?? target;
  if (!/^[a-z0-9]([\w.-]{0,62}\w)?$/i.test(name)) {
    throw invalidParameter(
      "vmName",
      `The name '${name}' must be up to 64 letters, digits and _.-.`,
    );
  }
  const envelope = acceptEnvelope(id, virtualMachine, definition, before);
  const model = parseBody(vmSchema, definition.properties);
  const guid = before?.guid ?? state.nextGuid();
  const keepsIdentity = before && definition.identity === undefined;
  const vm: Vm = {
    id,
    name,
    type: VIRTUAL_MACHINE,
    state: before ? "Updating" : "Creating",
    envelope,
    etag: "",
    guid,
    createdAt: before?.createdAt ?? clock.now(),
    children: before?.children ?? [],
    properties: {
      model,
      customData: model.osProfile.customData,
      identity: keepsIdentity
        ? before.properties.identity
        : acceptIdentity(state, definition.identity, guid),
      plan:
        definition.plan === undefined
          ? before?.properties.plan
          : parseBody(planSchema, definition.plan),
      version: (before?.properties.version ?? 0) + 1,
      power: before?.properties.power,
      nextPower: before?.properties.power ? before.properties.nextPower : "running",
    },
  };
  const size = requireSize(model.hardwareProfile.vmSize, envelope);
  checkFeatures(model, size);
  if (model.priority === "Spot") {
    model.evictionPolicy ??= "Deallocate";
    model.billingProfile = { maxPrice: model.billingProfile?.maxPrice ?? -1 };
  }
  if (before) completeUpdate(state, vm, size, before);
  else completeNew(state, vm, size);
  checkAvailabilitySet(state, vm);
  for (const link of [
    model.capacityReservation?.capacityReservationGroup,
    model.proximityPlacementGroup,
  ]) {
    if (link && !state.root(link.id)) throw notFound(link.id);
  }
  if (!same(before?.properties.model.hardwareProfile.vmSize, size.name))
    checkQuota(state, subscriptionOf(id), vm);
  checkNics(state, vm, size, clock.now());
  return vm;
}
