import type { Arm } from "../../../azure/client/arm.ts";
import { newLedger } from "../../../azure/reconcile/ledger/ledger.ts";
import { previewResources } from "../../../azure/reconcile/preview/preview.ts";
import type { Claims } from "../../../azure/reconcile/scope.ts";
import { together } from "../../../azure/reconcile/together.ts";
import { Blocked } from "../../../engine/blocked.ts";
import type { ObjectReader, PreviewContext } from "../../../engine/pipeline.ts";
import { KubeError } from "../../../kube/client.ts";
import type { ConnectContext } from "../../../kube/connect.ts";
import { connectToCluster, type ManagedCluster } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { CONTROL_PLANE_LABEL } from "../../../model/cluster-api/labels.ts";
import { conditionsOf } from "../../../model/condition.ts";
import { describeKey, keyOf, type StoredObject } from "../../../model/object.ts";
import type { Blocker, Preview } from "../../../model/preview.ts";
import { formatProblem } from "../../../model/problem.ts";
import { SECOND } from "../../../runtime/clock.ts";
import { machineFindings } from "../admission/findings.ts";
import { connectToAzure, networkOf } from "../azure-machine/azure-cluster.ts";
import { planImportedVm } from "../azure-machine/imported.ts";
import { readAzureMachineSpec, requireOwnProviderId } from "../azure-machine/input.ts";
import { listClusterVms } from "../azure-machine/list-vms.ts";
import { placeMachine } from "../azure-machine/placement.ts";
import { MACHINE_TYPES } from "../azure-machine/types.ts";
import { listMachines } from "../control-plane/machines.ts";
import { parseSpec } from "../control-plane/spec.ts";
import { hasInitialized } from "../control-plane/survey.ts";
import type { MachineServices } from "../enrolled-kind.ts";
import { readChecks } from "../health/cluster-checks.ts";
import { readDeployment } from "../machine-deployment/model.ts";
import type { Machine } from "../machine/model.ts";
import { PURPOSES, readAuthority } from "../secrets/authorities.ts";
import { describeUnrecorded, UNRECORDED_MACHINES } from "../unrecorded/find.ts";
import { inventoryOf, unrecordedBy } from "../unrecorded/inventory.ts";
import { blockerOf } from "./checks.ts";
import { newMachine, type Intent } from "./intent.ts";
import { newMachines } from "./workers.ts";

const CALL_TIMEOUT = 10 * SECOND;

interface Sources {
  objects: ObjectReader;
  managed: ManagedCluster;
  /** The control plane and the workers. */
  owners: StoredObject[];
}

type Found = Required<Pick<Preview, "resources" | "blockers">>;

export interface Adoption extends Found {
  /** A Machine as each owner would next make it, to check that it could. */
  next: Intent[];
}

/**
 * What a take-over would write to the imported machines, and what would stop it. Their objects were
 * stored without the checks that machines get, so those are made here.
 */
export async function previewAdoption(
  context: PreviewContext<MachineServices, unknown>,
  { objects, managed, owners }: Sources,
): Promise<Adoption> {
  const { services } = context;
  const { cluster } = managed;
  const all = isImported(cluster) ? await listMachines(objects, cluster) : [];
  const machines = all.filter(awaitsAdoption);
  const found: Adoption = { resources: [], blockers: [], next: [] };
  if (machines.length === 0) return found;

  const checks = await readChecks(cluster, objects);
  for (const object of [...owners, ...checks, ...machines.map((each) => each.object)]) {
    const { problems } = await machineFindings(object, undefined, objects);
    const subject = describeKey(keyOf(object));
    found.blockers.push(
      ...problems.map((each) => ({
        reason: "InvalidSpec",
        message: `${subject}: ${formatProblem(each)}`,
      })),
    );
  }
  for (const purpose of PURPOSES) {
    await readAuthority(objects, cluster, purpose, context.clock.now()).catch((error: unknown) =>
      found.blockers.push(blockerOf(error)),
    );
  }
  if (!services) return found;

  found.blockers.push(...(await signInBlockers({ ...context, objects, services }, managed)));
  const arm = await connectToAzure({ ...context, services }, networkOf(managed));
  const previews = await together(machines, (machine) =>
    previewVm({ arm, claims: services.claims, objects, managed }, machine).catch(
      (error: unknown): Found => ({ resources: [], blockers: [blockerOf(error, machine.object)] }),
    ),
  );
  const vms = await listClusterVms({ ...context, services }, managed);
  const unrecorded = unrecordedBy(all, inventoryOf(vms, []), cluster);
  if (unrecorded.length > 0)
    found.blockers.push({ reason: UNRECORDED_MACHINES, message: describeUnrecorded(unrecorded) });
  return {
    next: found.blockers.length > 0 ? [] : owners.flatMap(nextMachineOf),
    resources: previews.flatMap(({ resources }) => resources),
    blockers: [...found.blockers, ...previews.flatMap(({ blockers }) => blockers)],
  };
}

/** A management cluster is often beside a private API server, and Slipway need not be. */
async function signInBlockers(
  context: Omit<ConnectContext, "timing">,
  { cluster }: ManagedCluster,
): Promise<Blocker[]> {
  try {
    const kube = await connectToCluster({ ...context, timing: { call: CALL_TIMEOUT } }, cluster);
    if (await hasInitialized(kube)) return [];
    const message = `kubeadm has not initialised the cluster that the kubeconfig of ${describeKey(keyOf(cluster))} opens`;
    return [{ reason: "NotInitialized", message }];
  } catch (error) {
    if (!(error instanceof KubeError)) return [blockerOf(error, cluster)];
    const message = `Slipway cannot use the API server of ${describeKey(keyOf(cluster))}, so it could not run its machines: ${error.message}`;
    return [{ reason: error.reason, message }];
  }
}

function nextMachineOf(owner: StoredObject): Intent[] {
  const { name } = owner.metadata;
  if (owner.kind === "MachineDeployment")
    return newMachines(owner, { name, spec: readDeployment(owner) }, 1);
  const spec = owner.kind === "KubeadmControlPlane" && parseSpec(owner).spec;
  const labels = { [CONTROL_PLANE_LABEL]: "" };
  return spec ? [newMachine(name, { ...spec, labels, failureDomain: undefined })] : [];
}

/** One that has been handed back is enrolled, and says that it is only observed. */
function awaitsAdoption({ object, isDeleting }: Machine): boolean {
  const isObserved = conditionsOf(object).some(
    ({ type, reason }) => type === "Paused" && reason === "ObserveOnly",
  );
  return isImported(object) && !isDeleting && (isObserved || !isEnrolled(object));
}

async function previewVm(
  { arm, claims, objects, managed }: Omit<Sources, "owners"> & { arm: Arm; claims: Claims },
  { object: machine, infrastructure }: Machine,
): Promise<Found> {
  const azureMachine = infrastructure && (await objects.get(infrastructure));
  if (!azureMachine) throw new Blocked("NotFound", "its AzureMachine does not exist");
  const { name, uid } = azureMachine.metadata;
  const spec = readAzureMachineSpec(azureMachine);
  const setting = { spec, clusterName: managed.cluster.metadata.name, network: networkOf(managed) };
  const input = {
    ...setting,
    name,
    uid,
    placement: placeMachine({ ...setting, machine, zones: undefined }),
  };
  requireOwnProviderId(input);
  const { ownerTag, resources: planned } = planImportedVm(input);
  const advice = {
    notOwned: `it lacks the tag ${ownerTag.name}`,
    vanished: "delete the Machine at the source",
  };
  const plan = { ownerTag, resources: planned.map((vm) => ({ ...vm, advice })) };
  const scope = { noun: "machine", types: MACHINE_TYPES, ledger: newLedger() };
  const { resources } = await previewResources({ ...scope, plan, uid, arm, claims });
  const fault = resources.find(({ blocks }) => blocks);
  if (fault) throw new Blocked("NotAdoptable", `its VM cannot be taken over: ${fault.reason}`);
  return { resources, blockers: [] };
}
