import type { Version } from "../cluster-api/conversion.ts";
import type { MergeTypes } from "../field-management/merge-types.ts";
import { CONDITIONS, each, keyedBy, under } from "./declare.ts";

const GATES = keyedBy("conditionType");
const TAINTS: MergeTypes = { taints: keyedBy("key", "effect") };
const MACHINE_LISTS: MergeTypes = { readinessGates: GATES, ...TAINTS };
const SELECTOR: MergeTypes = { "spec.selector": "atomic" };
const FLAGS = each(
  keyedBy("name", "value"),
  "clusterConfiguration.apiServer.extraArgs",
  "clusterConfiguration.controllerManager.extraArgs",
  "clusterConfiguration.etcd.local.extraArgs",
  "clusterConfiguration.scheduler.extraArgs",
  "initConfiguration.nodeRegistration.kubeletExtraArgs",
  "joinConfiguration.nodeRegistration.kubeletExtraArgs",
);

/** By kind, in Cluster API's own groups. */
export function clusterApiTypes(version: Version): Record<string, MergeTypes> {
  const isV1 = version === "v1beta1";
  // v1beta1 refers to objects with Kubernetes' ObjectReference, which is one value.
  const references = (...paths: string[]): MergeTypes => (isV1 ? each("atomic", ...paths) : {});
  const conditions = isV1 ? { "status.v1beta2.conditions": keyedBy("type") } : CONDITIONS;
  const status = { ...conditions, "status.versions": keyedBy("version") };
  const kubeadm = isV1 ? {} : FLAGS;
  const machine = { ...MACHINE_LISTS, ...references("infrastructureRef", "bootstrap.configRef") };
  const workers = { ...under("spec.template.spec", machine), ...status };
  const controlPlane = {
    ...under("kubeadmConfigSpec", kubeadm),
    ...under(isV1 ? "machineTemplate" : "machineTemplate.spec", MACHINE_LISTS),
  };
  const settings = { ...MACHINE_LISTS, ...references("machineHealthCheck.remediationTemplate") };
  const overrides = { "variables.overrides": keyedBy("name") };
  const workerLists = (key: string, item: MergeTypes): MergeTypes => ({
    ...each(keyedBy(key), "machineDeployments", "machinePools"),
    ...under("machineDeployments.*", { ...settings, ...item }),
    ...under("machinePools.*", { ...TAINTS, ...item }),
  });
  const templates = references("template.bootstrap.ref", "template.infrastructure.ref");
  return {
    Cluster: {
      "spec.availabilityGates": GATES,
      ...references("spec.controlPlaneRef", "spec.infrastructureRef"),
      "spec.topology.variables": keyedBy("name"),
      ...under("spec.topology.controlPlane", { ...settings, ...overrides }),
      ...under("spec.topology.workers", workerLists("name", overrides)),
      ...conditions,
      ...(!isV1 && { "status.failureDomains": keyedBy("name") }),
    },
    ClusterClass: {
      "spec.availabilityGates": GATES,
      ...references("spec.infrastructure.ref"),
      ...under("spec.controlPlane", {
        ...settings,
        ...references("ref", "machineInfrastructure.ref"),
      }),
      ...under("spec.workers", workerLists("class", templates)),
      ...conditions,
    },
    KubeadmControlPlane: {
      ...under("spec", { ...controlPlane, ...references("machineTemplate.infrastructureRef") }),
      ...status,
    },
    KubeadmControlPlaneTemplate: under("spec.template.spec", controlPlane),
    KubeadmConfig: { ...under("spec", kubeadm), ...conditions },
    KubeadmConfigTemplate: under("spec.template.spec", kubeadm),
    MachineDeployment: { ...SELECTOR, ...workers },
    MachineSet: { ...SELECTOR, ...workers },
    MachinePool: workers,
    Machine: { ...under("spec", machine), ...references("status.nodeRef"), ...conditions },
    MachineHealthCheck: { ...SELECTOR, ...references("spec.remediationTemplate"), ...conditions },
    ClusterResourceSet: { "spec.clusterSelector": "atomic", ...conditions },
  };
}
