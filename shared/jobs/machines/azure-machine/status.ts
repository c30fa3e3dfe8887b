import { nameOf } from "../../../azure/client/resource-id.ts";
import type { Entry } from "../../../azure/reconcile/ledger/entry.ts";
import type { Ledger } from "../../../azure/reconcile/ledger/ledger.ts";
import { VANISHED } from "../../../azure/reconcile/refusals.ts";
import { resourceConditions } from "../../../azure/reconcile/status/conditions.ts";
import { isFullyDeleted, runOutcome } from "../../../azure/reconcile/status/outcome.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { disk } from "../../../azure/types/disk.ts";
import { inboundNatRule } from "../../../azure/types/inbound-nat-rule.ts";
import { networkInterface } from "../../../azure/types/network-interface.ts";
import { roleAssignment } from "../../../azure/types/role-assignment.ts";
import { virtualMachine, vmExtension } from "../../../azure/types/virtual-machine.ts";
import { updatedConditions, type ConditionUpdate } from "../../../engine/conditions.ts";
import type { Report, ReportInput } from "../../../engine/pipeline.ts";
import { conditionsOf } from "../../../model/condition.ts";
import type { Stored } from "../../../model/object.ts";
import { VM_DELETED, withAdvice } from "./advice.ts";
import { entriesOfType, type MachineCheckpoint } from "./checkpoint.ts";
import { providerIdOf } from "./list-vms.ts";
import { MACHINE_RESOURCES } from "./source.ts";
import { machinePublicIp } from "./types.ts";

/** CAPZ's conditions. */
const CONDITIONS = new Map([
  [virtualMachine, { condition: "VMRunning" }],
  [machinePublicIp, { condition: "PublicIPsReady" }],
  [inboundNatRule, { condition: "InboundNATRulesReady" }],
  [networkInterface, { condition: "NetworkInterfacesReady" }],
  [availabilitySet, { condition: "AvailabilitySetReady" }],
  [disk, { condition: "DisksReady" }],
  [roleAssignment, { condition: "RoleAssignmentReady" }],
  [vmExtension, { condition: "VMExtensionsReady" }],
]);

interface Address {
  type: "InternalDNS" | "InternalIP" | "ExternalIP";
  address: string;
}

interface AzureMachineStatus {
  /** It stays true once the VM has been provisioned. The Ready condition tells how things stand now. */
  ready?: boolean;
  vmState?: string | undefined;
  powerState?: string | undefined;
  addresses?: Address[] | undefined;
  observedGeneration?: number;
  conditions?: object[];
}

/** The status and the provider id that `update-status` stores at the end of every run. */
export function reportAzureMachine(input: ReportInput<MachineCheckpoint>): Report {
  const { ledger } = input.checkpoint;
  const object = input.object as Stored<{
    spec?: { providerID?: string };
    status?: AzureMachineStatus;
  }>;
  const { generation, deletionTimestamp } = object.metadata;
  const updates = conditionsFor(input);
  const [ready] = updates;
  const isReady = ready?.status === "True";
  const [vm] = entriesOfType(ledger, virtualMachine);
  const status: AzureMachineStatus = {
    ...object.status,
    ready: isReady || object.status?.ready === true,
    vmState: vmStateOf(vm),
    powerState: vm?.facts?.powerState,
    addresses: vm?.facts ? addressesOf(ledger, vm) : undefined,
    observedGeneration: generation,
    conditions: updatedConditions(input, updates, ["InSync"]),
  };
  const providerID = object.spec?.providerID || (vm?.existed ? providerIdOf(vm.id) : undefined);
  const succeeded = deletionTimestamp ? isFullyDeleted(ledger) : isReady;
  return {
    object: { ...object, ...(providerID && { spec: { ...object.spec, providerID } }), status },
    outcome: runOutcome(ledger, { succeeded, isReady, severity: ready?.severity }),
  };
}

/** `Ready` comes first. */
function conditionsFor(input: ReportInput<MachineCheckpoint>): ConditionUpdate[] {
  const { object, checkpoint } = input;
  const { failure } = checkpoint.ledger;
  const updates: ConditionUpdate[] = failure
    ? [
        {
          type: "Ready",
          status: "False",
          severity: failure.severity,
          reason: failure.reason,
          message: failure.message,
        },
      ]
    : resourceConditions(MACHINE_RESOURCES, input, CONDITIONS).map(explained);
  // A pause, or Azure attaching a volume, does not stop a VM from running.
  const wasReady = conditionsOf(object).some(
    ({ type, status }) => type === "Ready" && status === "True",
  );
  const staysReady =
    wasReady && updates[0]?.severity === "Info" && !object.metadata.deletionTimestamp;
  return staysReady ? [{ type: "Ready", status: "True", reason: "Succeeded" }] : updates;
}

function explained(update: ConditionUpdate): ConditionUpdate {
  const reason = update.reason === VANISHED ? VM_DELETED : update.reason;
  return update.message
    ? { ...update, reason, message: withAdvice(reason, update.message) }
    : update;
}

function vmStateOf(vm: Entry | undefined): string | undefined {
  // An imported VM has existed before any run has looked for it.
  const wasSought = vm?.standing !== undefined || vm?.missedAt !== undefined;
  if (!vm?.made) return vm?.existed && wasSought ? "Deleted" : undefined;
  if (vm.operation) return vm.activity;
  return vm.facts?.provisioningState ?? (vm.failure ? "Failed" : "Creating");
}

function addressesOf(ledger: Ledger, vm: Entry): Address[] {
  const inside = entriesOfType(ledger, networkInterface).flatMap(
    ({ facts }) => facts?.addresses ?? [],
  );
  const outside = entriesOfType(ledger, machinePublicIp).flatMap(
    ({ facts }) => facts?.address ?? [],
  );
  return [
    { type: "InternalDNS", address: nameOf(vm.id) },
    ...inside.map((address) => ({ type: "InternalIP", address }) as const),
    ...outside.map((address) => ({ type: "ExternalIP", address }) as const),
  ];
}
