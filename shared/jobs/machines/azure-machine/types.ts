import { TypeList } from "../../../azure/reconcile/type-list.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { MACHINE_PHASE } from "../../../azure/types/compute-provider.ts";
import { disk } from "../../../azure/types/disk.ts";
import { inboundNatRule } from "../../../azure/types/inbound-nat-rule.ts";
import { networkInterface } from "../../../azure/types/network-interface.ts";
import { publicIp } from "../../../azure/types/public-ip.ts";
import type { ResourceType } from "../../../azure/types/resource-type.ts";
import { roleAssignment } from "../../../azure/types/role-assignment.ts";
import { virtualMachine, vmExtension } from "../../../azure/types/virtual-machine.ts";

export const machinePublicIp: ResourceType = {
  ...publicIp,
  phase: MACHINE_PHASE,
  optional: true,
  mustBeOurs: true,
};

export const MACHINE_TYPES = new TypeList([
  machinePublicIp,
  inboundNatRule,
  networkInterface,
  availabilitySet,
  disk,
  virtualMachine,
  roleAssignment,
  vmExtension,
]);
