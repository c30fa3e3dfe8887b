import type { PlannedResource } from "../../../../azure/reconcile/plan.ts";
import { virtualMachine } from "../../../../azure/types/virtual-machine.ts";
import { explainVmError } from "../advice.ts";
import { userIdentitiesOf, usesUltraDisks, type AzureMachineSpec } from "../spec.ts";
import { imageOf } from "./image.ts";
import { envelopeOf, referenceTo, vmIdOf, type PlanInput } from "./input.ts";
import { storageProfileOf } from "./storage.ts";

const ADMIN = "capi";

/** The ids of what the VM refers to. */
export interface VmParts {
  nics: string[];
  disks: string[];
  availabilitySet: string | undefined;
}

export function planVm(
  input: PlanInput,
  { nics, disks, availabilitySet }: VmParts,
): PlannedResource {
  const { name, spec, placement } = input;
  return {
    type: virtualMachine,
    id: vmIdOf(input),
    prerequisites: [...nics, ...disks, ...(availabilitySet ? [availabilitySet] : [])],
    existed: Boolean(spec.providerID),
    explain: explainVmError,
    createOnly: { osProfile: osProfileOf(input) },
    desired: {
      ...envelopeOf(input, { name, role: placement.role }),
      zones: placement.zone && [placement.zone],
      plan: imageOf(input).plan,
      identity: identityOf(spec),
      properties: {
        hardwareProfile: { vmSize: spec.vmSize },
        storageProfile: storageProfileOf(input),
        networkProfile: {
          networkInterfaces: nics.map((id, index) => ({
            id,
            properties: { primary: index === 0 },
          })),
        },
        availabilitySet: referenceTo(availabilitySet),
        virtualMachineScaleSet: referenceTo(spec.virtualMachineScaleSetID),
        capacityReservation: spec.capacityReservationGroupID
          ? { capacityReservationGroup: referenceTo(spec.capacityReservationGroupID) }
          : undefined,
        securityProfile: spec.securityProfile,
        additionalCapabilities: usesUltraDisks(spec) ? { ultraSSDEnabled: true } : undefined,
        diagnosticsProfile: { bootDiagnostics: bootDiagnosticsOf(spec) },
        ...spotPropertiesOf(spec),
      },
    },
  };
}

function osProfileOf({ name, spec, boot }: PlanInput): object {
  const keyData = Buffer.from(spec.sshPublicKey ?? "", "base64").toString() || boot?.throwawayKey;
  return {
    computerName: name,
    adminUsername: ADMIN,
    customData: boot?.customData,
    allowExtensionOperations: !spec.disableExtensionOperations,
    linuxConfiguration: {
      disablePasswordAuthentication: true,
      ssh: { publicKeys: [{ path: `/home/${ADMIN}/.ssh/authorized_keys`, keyData }] },
    },
  };
}

function identityOf(spec: AzureMachineSpec): object | undefined {
  if (spec.identity === "SystemAssigned") return { type: spec.identity };
  if (spec.identity !== "UserAssigned") return undefined;
  const identities = userIdentitiesOf(spec).map((id) => [id, {}] as const);
  return { type: spec.identity, userAssignedIdentities: Object.fromEntries(identities) };
}

function bootDiagnosticsOf({ diagnostics }: AzureMachineSpec): object {
  const { storageAccountType, userManaged } = diagnostics?.boot ?? {};
  return { enabled: storageAccountType !== "Disabled", storageUri: userManaged?.storageAccountURI };
}

function spotPropertiesOf({ spotVMOptions, osDisk }: AzureMachineSpec): object {
  if (!spotVMOptions) return {};
  const { evictionPolicy, maxPrice } = spotVMOptions;
  return {
    priority: "Spot",
    evictionPolicy: evictionPolicy || (osDisk?.diffDiskSettings ? "Delete" : "Deallocate"),
    billingProfile: maxPrice === undefined ? undefined : { maxPrice: Number(maxPrice) },
  };
}
