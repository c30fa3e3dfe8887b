import { textAt, valueAt } from "../json/json-values.ts";
import type { StoredObject } from "../object.ts";
import {
  allOfKind,
  findReferenced,
  isInitializedUpstream,
  kubeadmControlPlaneOf,
  labelOf,
  upstreamCondition,
} from "./machine-sources.ts";
import type { SourceCluster } from "./rules.ts";

const OWNERS = ["KubeadmControlPlane", "MachineDeployment", "MachineSet"];

const REMEDIATE = "cluster.x-k8s.io/remediate-machine";
const REMEDIATION_IN_PROGRESS = "controlplane.cluster.x-k8s.io/remediation-in-progress";

/** What the source's controllers are in the middle of, or are about to begin. */
export function unfinishedMachineWork(source: SourceCluster): string[] {
  if (!kubeadmControlPlaneOf(source)) return [];
  const describe = (kind: string, workOf: (object: StoredObject) => string | undefined): string[] =>
    allOfKind(source, kind).flatMap((object) => {
      const work = object.metadata.deletionTimestamp ? "is being deleted" : workOf(object);
      return work ? `${labelOf(object)} ${work}` : [];
    });
  return [
    ...OWNERS.flatMap((kind) => describe(kind, workOfOwner)),
    ...describe("Machine", (machine) => workOfMachine(source, machine)),
    ...describe("AzureMachine", workOfAzureMachine),
  ];
}

function workOfOwner(owner: StoredObject): string | undefined {
  const { generation, annotations = {} } = owner.metadata;
  const count = (...paths: string[]): number =>
    Number(paths.map((path) => valueAt(owner, path)).find(Number.isInteger) ?? 0);
  const [wanted, has] = [count("spec.replicas"), count("status.replicas")];
  if (owner.kind === "KubeadmControlPlane" && !isInitializedUpstream(owner))
    return "is not initialised";
  if (count("status.observedGeneration") < generation)
    return "has an edit that has not been acted on";
  if (REMEDIATION_IN_PROGRESS in annotations) return "is replacing an unhealthy Machine";
  const outdated = has - count("status.upToDateReplicas", "status.updatedReplicas");
  if (owner.kind !== "MachineSet" && outdated > 0 && !waitsForUser(owner))
    return `is rolling out: ${outdated} of its ${has} Machines are outdated`;
  return has === wanted ? undefined : `is scaling from ${has} to ${wanted} Machines`;
}

/** Such a deployment keeps its outdated Machines in Slipway too. */
function waitsForUser(deployment: StoredObject): boolean {
  const type =
    textAt(deployment, "spec.rollout.strategy.type") ?? textAt(deployment, "spec.strategy.type");
  return type === "OnDelete" || valueAt(deployment, "spec.paused") === true;
}

function workOfMachine(source: SourceCluster, machine: StoredObject): string | undefined {
  if (!valueAt(machine, "status.nodeRef")) return "has not joined the cluster";
  if (!findReferenced(source, machine, "spec.infrastructureRef"))
    return "has lost its AzureMachine; delete it";
  const isMarked =
    REMEDIATE in (machine.metadata.annotations ?? {}) ||
    upstreamCondition(machine, "HealthCheckSucceeded") === "False";
  return isMarked ? "is unhealthy, or marked to be replaced" : undefined;
}

function workOfAzureMachine(azureMachine: StoredObject): string | undefined {
  const operations = valueAt(azureMachine, "status.longRunningOperationStates");
  return Array.isArray(operations) && operations.length > 0
    ? "has an operation running in Azure"
    : undefined;
}
