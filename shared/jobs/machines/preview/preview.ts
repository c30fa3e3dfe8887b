import { explainingFailure } from "../../../azure/reconcile/preview/job.ts";
import { availabilitySet } from "../../../azure/types/availability-set.ts";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../../../engine/pipeline.ts";
import { permittedCluster } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { Blocker, Preview } from "../../../model/preview.ts";
import { connectToAzure, networkOf, type ClusterNetwork } from "../azure-machine/azure-cluster.ts";
import { readAzureMachineSpec } from "../azure-machine/input.ts";
import { placeMachine } from "../azure-machine/placement.ts";
import type { MachineServices } from "../enrolled-kind.ts";
import { imageOf } from "../azure-machine/plan/image.ts";
import { kubeadmControlPlaneKey } from "../cluster/members.ts";
import { blockerOf, checkNewVms, clientSecretWarnings, type NewVm } from "./checks.ts";
import { previewAdoption } from "./imported.ts";
import { azureMachineOf, type Intent } from "./intent.ts";
import { outlooksOf } from "./outlooks.ts";
import { machineResources } from "./resources.ts";
import { describeRolls, surgeWarnings } from "./rolls.ts";
import { playOut } from "./sequence.ts";
import { zonesFor } from "./zones.ts";

/** The host previews only Clusters whose machines are on. */
const SWITCHED_ON = { machines: { onByDefault: true } };

interface Setting {
  objects: ObjectReader;
  clusterName: string;
  network: ClusterNetwork;
  zones: string[];
}

/** The VMs that a Cluster's jobs would create, delete and replace, and what would stop them. */
export const previewMachines = explainingFailure<unknown, MachineServices>(async (context) => {
  try {
    return await preview(context);
  } catch (error) {
    // A pause, or an object that is still to come, is no fault of the plan.
    if (!(error instanceof Blocked) || error.severity !== "Info") throw error;
    return { resources: [], warnings: [`no machine is planned, since ${error.message}`] };
  }
});

async function preview(context: PreviewContext<MachineServices, unknown>): Promise<Preview> {
  const { services, clock } = context;
  const managed = await permittedCluster({ ...context, services: SWITCHED_ON });
  const { cluster, infrastructure } = managed;
  const key = kubeadmControlPlaneKey(cluster);
  if (!key || cluster.metadata.deletionTimestamp) return { resources: [], warnings: [] };
  const network = networkOf(managed);
  const controlPlane = await context.objects.get(key);
  if (!controlPlane || !infrastructure) {
    throw new Blocked("NotFound", `${key.kind} ${key.name} does not exist`, { severity: "Info" });
  }
  const clusterName = cluster.metadata.name;
  const arm = services && (await connectToAzure({ ...context, services }, network));
  const zones = await zonesFor(infrastructure, arm);

  const sequence = await playOut(context, cluster, controlPlane);
  const { objects } = sequence;
  const sources = { objects, cluster, now: clock.now() };
  const { outlooks, blockers } = await outlooksOf(sources, sequence, zones.controlPlane);
  const rolls = outlooks.flatMap(({ roll, turn }) => (roll ? { ...roll, turn } : []));

  const setting = { objects, clusterName, network, zones: zones.all };
  const vms: (NewVm & { action: Intent["action"]; hasSiblings: boolean })[] = [];
  for (const { intents, keepsVms } of outlooks) {
    for (const intent of intents) {
      const vm = await resolve(setting, intent, blockers);
      if (vm) vms.push({ ...vm, action: intent.action, hasSiblings: keepsVms });
    }
  }
  const successors: NewVm[] = [];
  for (const intent of rolls.flatMap((roll) => roll.successors)) {
    const vm = await resolve(setting, intent, blockers);
    if (vm) successors.push(vm);
  }
  const created = vms.filter(({ action }) => action === "create");
  const warnings = [
    ...sequence.warnings,
    ...outlooks.flatMap((each) => each.warnings),
    ...(await clientSecretWarnings(objects, [...created, ...successors])),
  ];
  if (arm) {
    blockers.push(...(await checkNewVms({ arm, objects, services, cluster }, created, successors)));
    const scaling = vms.map(({ action, input }) => ({
      spec: input.spec,
      count: action === "create" ? 1 : -1,
    }));
    warnings.push(...(await surgeWarnings({ arm, objects, network }, rolls, scaling)));
  }
  const owners = [sequence.controlPlane, ...sequence.workers.map(({ worker }) => worker)];
  const adoption = await previewAdoption(context, { objects, managed, owners });
  blockers.push(...adoption.blockers);
  if (arm)
    warnings.push(
      ...(await nextMachineWarnings({ arm, objects, services, cluster }, setting, adoption.next)),
    );
  const changed = vms.flatMap(({ action, input, size, origin, hasSiblings }) =>
    machineResources(action, { ...input, size, uid: uidOf(origin, input.name) }).filter(
      ({ type }) => !hasSiblings || type !== availabilitySet.name,
    ),
  );
  const machines = outlooks.reduce((sum, outlook) => sum + outlook.machines, 0);
  return {
    resources: [...changed, ...adoption.resources],
    replacement: machines > 0 ? { machines, rolls: describeRolls(rolls) } : undefined,
    warnings: [...new Set(warnings)],
    blockers: [...new Map(blockers.map((blocker) => [blocker.message, blocker])).values()],
  };
}

/** The machines that run are no worse for it, so this does not stop a take-over. */
async function nextMachineWarnings(
  sources: Parameters<typeof checkNewVms>[0],
  setting: Setting,
  intents: Intent[],
): Promise<string[]> {
  const faults: Blocker[] = [];
  const vms = await Promise.all(intents.map((intent) => resolve(setting, intent, faults)));
  faults.push(
    ...(await checkNewVms(
      sources,
      [],
      vms.filter((vm) => vm !== undefined),
    )),
  );
  return faults.map(({ message }) => `the next scale-up or repair would fail: ${message}`);
}

/** Undefined if the VM cannot be planned, or is to be created and has been asked for already. */
async function resolve(
  setting: Setting,
  intent: Intent,
  blockers: Blocker[],
): Promise<NewVm | undefined> {
  const { objects, clusterName, network, zones } = setting;
  let subject: StoredObject | undefined;
  try {
    const { azureMachine, origin } = await azureMachineOf(objects, intent);
    subject = origin;
    if (intent.action === "create" && hasVm(origin)) return undefined;
    // A placeholder is longer than the characters that it stands for.
    const spec = readAzureMachineSpec({ ...azureMachine, metadata: { name: "machine" } });
    const placement = placeMachine({ spec, machine: intent.machine, clusterName, network, zones });
    const input = { name: intent.name, spec, clusterName, network, placement };
    imageOf(input);
    return { input, origin };
  } catch (error) {
    const blocker = blockerOf(error, subject);
    // A faulty Machine can always be deleted.
    if (intent.action === "create") blockers.push(blocker);
    return undefined;
  }
}

function hasVm(origin: StoredObject): boolean {
  // Slipway never creates the VM of an imported AzureMachine.
  if (origin.kind === "AzureMachine" && isImported(origin)) return true;
  return Boolean(textAt(origin, "status.vmState") || textAt(origin, "spec.providerID"));
}

/** A role assignment is named after its AzureMachine's uid. */
function uidOf(origin: StoredObject, name: string): string {
  return origin.kind === "AzureMachine" ? origin.metadata.uid : `<uid of ${name}>`;
}
