import type { Arm } from "../../../azure/client/arm.ts";
import { followPlan } from "../../../azure/reconcile/ledger/follow-plan.ts";
import { entriesOf } from "../../../azure/reconcile/ledger/ledger.ts";
import { claimHandedOver } from "../../../azure/reconcile/ownership/hand-over.ts";
import type { Source } from "../../../azure/reconcile/phases.ts";
import {
  scopeFor,
  type AzureContext,
  type ManagedResources,
} from "../../../azure/reconcile/scope.ts";
import { virtualMachine } from "../../../azure/types/virtual-machine.ts";
import { Blocked } from "../../../engine/blocked.ts";
import {
  clusterKeyOf,
  permittedCluster,
  type ManagedCluster,
} from "../../../kube/managed-cluster.ts";
import { isImported, isOrphaning } from "../../../model/annotations.ts";
import { isObservedCopy } from "../../../model/import/machine-marks.ts";
import { valueAt } from "../../../model/json/json-values.ts";
import { describeKey, keyOf, type StoredObject } from "../../../model/object.ts";
import { digest } from "../../../store/keys.ts";
import { requireNotReplaced } from "../control-plane/stale-machine.ts";
import type { MachineServices } from "../enrolled-kind.ts";
import { rightsOf } from "./approval.ts";
import { connectToAzure, networkOf, WAITING_FOR_NETWORK } from "./azure-cluster.ts";
import { ensureAzureJson } from "./azure-json-secret.ts";
import { readBoot } from "./boot.ts";
import { entriesOfType, type MachineCheckpoint } from "./checkpoint.ts";
import { checkMachine, checkMachinesFit } from "./checks.ts";
import { checkClusterQuota } from "./checks/cluster-quota.ts";
import { readVmIdentities } from "./checks/identities.ts";
import { confirmDisks, requireNoDisks } from "./disks.ts";
import { planImportedMachine } from "./imported.ts";
import { owningMachineKey, readAzureMachineSpec, requireOwnProviderId } from "./input.ts";
import { placeMachine } from "./placement.ts";
import { planMachine } from "./plan.ts";
import type { MachineInput } from "./plan/input.ts";
import { requireRights } from "./rights.ts";
import { claimSshPort } from "./ssh-port.ts";
import { MACHINE_TYPES } from "./types.ts";

type Context = AzureContext<MachineCheckpoint>;

export const MACHINE_RESOURCES: ManagedResources<MachineCheckpoint> = {
  noun: "machine",
  types: MACHINE_TYPES,
  ledgerOf: ({ ledger }) => ledger,
  async beforeCreate(scope, entry) {
    await requireNoDisks(scope, entry);
    if (entry.type !== virtualMachine.name) return;
    const { context } = scope;
    await requireNotReplaced(context, await clusterOf(context), context.object.metadata.name);
  },
  afterConfirming: confirmDisks,
};

/** Gives the ARM reconciler an AzureMachine's connection and plan, from its Machine and its Cluster. */
export const azureMachineSource: Source<MachineCheckpoint> = {
  ...MACHINE_RESOURCES,

  // `connect` asks the Cluster. A deletion that leaves Azure alone never connects, and so always ends.
  async permit({ object, objects, checkpoint }) {
    // It outlasts a manifest that lacks the annotation.
    if (isImported(object)) checkpoint.isImported = true;
    const mayHaveAny = checkpoint.isImported || entriesOf(checkpoint.ledger).length > 0;
    if (!object.metadata.deletionTimestamp || !mayHaveAny) return;
    const cluster = await objects.get(clusterKeyOf(object));
    if (!cluster) return;
    const goesAsOrphan = cluster.metadata.deletionTimestamp !== undefined && isOrphaning(cluster);
    checkpoint.orphans = goesAsOrphan || isObservedCopy(cluster);
  },

  orphans: ({ object, checkpoint }) => isOrphaning(object) || checkpoint.orphans === true,

  connect: async (context) => connectToAzure(context, networkOf(await clusterOf(context))),

  inherit: claimImported,

  async plan(context, arm) {
    const { object, objects, checkpoint } = context;
    const managed = await clusterOf(context);
    const machine = await machineOf(context);
    const [vm] = entriesOfType(checkpoint.ledger, virtualMachine);
    const input = inputOf(
      object,
      machine,
      managed,
      vm?.made || vm?.existed ? checkpoint : undefined,
    );
    checkpoint.placement = input.placement;
    if (checkpoint.isImported)
      return planImportedMachine(arm, { ...input, uid: object.metadata.uid }, checkpoint.ledger);
    const hasExisted = Boolean(vm?.existed || input.spec.providerID);

    // A follow-up carries on from a full run that has been through the checks.
    if (!checkpoint.ledger.current) {
      if (hasExisted || vm?.made) await allowRights(context, arm, managed, input);
      else await prepare(context, arm, managed, input);
    }
    const boot = hasExisted ? undefined : await readBoot(objects, machine, input);
    checkpoint.sshPort = await claimSshPort(context, arm, input);
    const { size, sshPort } = checkpoint;
    return planMachine({ ...input, uid: object.metadata.uid, size, sshPort, boot });
  },
};

/** An imported machine can be deleted before any run has claimed its resources. */
async function claimImported(context: Context): Promise<void> {
  const { object, objects, checkpoint } = context;
  const { ledger } = checkpoint;
  if (!checkpoint.isImported || checkpoint.isClaimed) return;
  const [vm] = entriesOfType(ledger, virtualMachine);
  if (!vm?.made && (await objects.get(clusterKeyOf(object)))) {
    const managed = await clusterOf(context);
    const input = await machineOf(context)
      .then((machine) => inputOf(object, machine, managed, checkpoint))
      .catch((error: unknown) => {
        // A faulty AzureMachine can always be deleted.
        if (!(error instanceof Blocked)) throw error;
      });
    if (!input) return;
    const { uid } = object.metadata;
    const arm = await connectToAzure(context, input.network);
    followPlan(ledger, await planImportedMachine(arm, { ...input, uid }, ledger), uid);
    await context.saveCheckpoint();
    await claimHandedOver(scopeFor(MACHINE_RESOURCES, context, arm));
  }
  checkpoint.isClaimed = true;
}

/** The checks before the first write, then azure.json, which the bootstrap data is waiting for. */
async function prepare(
  context: Context,
  arm: Arm,
  managed: ManagedCluster,
  input: MachineInput,
): Promise<void> {
  const { size, identities } = await checkMachine(arm, input);
  context.checkpoint.size = size;
  await allowRights(context, arm, managed, input);
  await checkClusterQuota(context, arm, managed);
  await checkMachinesFit(arm, [input]);
  await ensureAzureJson(context, managed.cluster, input, identities);
}

/** Rights that have been allowed stay so, since the template that approved them may since have gone. */
async function allowRights(
  context: Context,
  arm: Arm,
  { cluster }: ManagedCluster,
  input: MachineInput,
): Promise<void> {
  const { object, checkpoint } = context;
  const rights = digest(
    JSON.stringify([rightsOf(object), input.network.identityRef, input.network.resourceGroup]),
  );
  if (checkpoint.allowedRights === rights) return;
  await requireRights(context, arm, cluster, input, await readVmIdentities(arm, input.spec));
  checkpoint.allowedRights = rights;
}

function inputOf(
  object: StoredObject,
  machine: StoredObject,
  managed: ManagedCluster,
  fixed: MachineCheckpoint | undefined,
): MachineInput {
  const { cluster, infrastructure } = managed;
  const spec = readAzureMachineSpec(object);
  const network = networkOf(managed);
  if (valueAt(infrastructure, "status.ready") !== true && !object.metadata.deletionTimestamp) {
    const message = `the network of ${describeKey(keyOf(cluster))} is not ready yet`;
    throw new Blocked(WAITING_FOR_NETWORK, message, { severity: "Info" });
  }
  const clusterName = cluster.metadata.name;
  // An imported VM is where it is, whatever zones the AzureCluster reports.
  const zones = isImported(object)
    ? undefined
    : Object.keys(valueAt(infrastructure, "status.failureDomains") ?? {});
  const placement =
    fixed?.placement ?? placeMachine({ spec, machine, clusterName, network, zones });
  const input = { name: object.metadata.name, spec, clusterName, network, placement };
  requireOwnProviderId(input);
  return input;
}

function clusterOf(context: AzureContext): Promise<ManagedCluster> {
  // The reconciler knows only Azure's services, but hands on the whole context of this job.
  return permittedCluster({ ...context, services: context.services as MachineServices });
}

async function machineOf({ object, objects }: Context): Promise<StoredObject> {
  const key = owningMachineKey(object);
  const machine = key && (await objects.get(key));
  if (machine) return machine;
  throw new Blocked(
    "WaitingForMachine",
    "no Machine owns it; name it in one's spec.infrastructureRef",
    { severity: "Info" },
  );
}
