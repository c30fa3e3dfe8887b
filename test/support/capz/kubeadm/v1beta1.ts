import type { StoredObject } from "../../../../shared/model/object.ts";
import { uidOf } from "../objects.ts";
import type { SourceObject } from "./site.ts";

// The fixture's objects as Cluster API 1.10 and earlier serve them, with those releases' defaults.

type Fields = SourceObject["spec"];

export function inV1beta1(objects: readonly StoredObject[]): StoredObject[] {
  return objects.map((object) => {
    if (!object.apiVersion.endsWith("cluster.x-k8s.io/v1beta2")) return object;
    const { namespace } = object.metadata;
    const older = JSON.parse(JSON.stringify(object), (key, value) => {
      if (key === "apiVersion") return value.replace("v1beta2", "v1beta1");
      if (/extraArgs$/i.test(key))
        return Object.fromEntries(value.map((each: Fields) => [each.name, each.value]));
      if (key === "nodeRegistration") return { ...value, imagePullPolicy: "IfNotPresent" };
      if (!value?.apiGroup) return value;
      return {
        apiVersion: `${value.apiGroup}/v1beta1`,
        kind: value.kind,
        name: value.name,
        namespace,
      };
    });
    const spec = SPECS[object.kind]?.(older.spec) ?? older.spec;
    return { ...older, spec, ...(older.status && { status: statusOf(older) }) };
  });
}

const SPECS: Record<string, (spec: Fields) => Fields> = {
  KubeadmControlPlane: ({ machineTemplate, rollout, kubeadmConfigSpec, ...spec }) => ({
    ...spec,
    machineTemplate: { metadata: {}, ...machineTemplate.spec },
    rolloutStrategy: rollout.strategy,
    kubeadmConfigSpec: withEmptyBlocks(kubeadmConfigSpec),
  }),
  KubeadmConfig: withEmptyBlocks,
  MachineDeployment: ({ rollout, ...spec }) => ({
    ...spec,
    strategy: rollout.strategy,
    minReadySeconds: 0,
    progressDeadlineSeconds: 600,
    revisionHistoryLimit: 1,
  }),
  MachineSet: ({ deletion, ...spec }) => ({ ...spec, deletePolicy: deletion.order }),
  Machine: ({ deletion, infrastructureRef: vm, ...spec }) => ({
    ...spec,
    infrastructureRef: { ...vm, uid: uidOf(vm.kind, vm) },
    nodeDeletionTimeout: `${deletion.nodeDeletionTimeoutSeconds}s`,
  }),
  MachineHealthCheck: ({ checks, ...spec }) => ({
    ...spec,
    maxUnhealthy: "100%",
    nodeStartupTimeout: "10m0s",
    unhealthyConditions: checks.unhealthyNodeConditions.map(
      ({ timeoutSeconds, ...rule }: Fields) => ({
        ...rule,
        timeout: `${timeoutSeconds}s`,
      }),
    ),
  }),
};

/** Go writes the structs that are not set. */
function withEmptyBlocks({
  clusterConfiguration,
  initConfiguration,
  joinConfiguration,
  ...spec
}: Fields) {
  const empty = { apiServer: {}, dns: {}, etcd: {}, networking: {}, scheduler: {} };
  return {
    ...spec,
    format: "cloud-config",
    ...(clusterConfiguration && { clusterConfiguration: { ...empty, ...clusterConfiguration } }),
    ...(initConfiguration && { initConfiguration: { localAPIEndpoint: {}, ...initConfiguration } }),
    ...(joinConfiguration && { joinConfiguration: { discovery: {}, ...joinConfiguration } }),
  };
}

function statusOf({ kind, status }: SourceObject) {
  const { conditions, initialization: _, upToDateReplicas, failureDomains: __, ...rest } = status;
  return {
    ...rest,
    ...(upToDateReplicas !== undefined &&
      kind !== "MachineSet" && { updatedReplicas: upToDateReplicas }),
    ...(kind === "KubeadmControlPlane" && { initialized: true, ready: true }),
    v1beta2: { conditions },
  };
}
