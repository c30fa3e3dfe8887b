import type { KubeObject } from "../../infra/local/clusters/api/object.ts";
import type { Manifest } from "../../shared/model/object.ts";
import { azureCluster, cluster, groupId } from "./manifests.ts";
import { World, type WorldOptions } from "./world.ts";

const CAPI = "cluster.x-k8s.io/v1beta1";
const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";

/** The identity that control-plane VMs carry, for the cloud provider. */
export const VM_IDENTITY = `${groupId("identities")}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/cloud-provider`;

export interface WholeClusterOptions {
  name?: string;
  controlPlanes?: number;
  workers?: number;
  version?: string;
  /** The Cluster's labels, by which add-ons select it. */
  labels?: Record<string, string>;
  /** More fields for the AzureCluster's spec. */
  network?: object;
  /** More fields for both AzureMachineTemplates' machines. */
  machine?: object;
  /** More fields for the control plane's and the workers' kubeadm settings. */
  kubeadm?: object;
}

/** The manifests of a cluster, as a list to apply that also has each by name. */
export function wholeCluster(options: WholeClusterOptions = {}) {
  const { name = "demo", controlPlanes = 1, workers = 1, version = "v1.33.4", labels } = options;
  const [controlPlaneName, workersName] = [`${name}-control-plane`, `${name}-md-0`];
  const nodeRegistration = {
    name: '{{ ds.meta_data["local_hostname"] }}',
    kubeletExtraArgs: { "cloud-provider": "external" },
  };
  const kubeadm = (template: string, key: string) => ({
    joinConfiguration: { nodeRegistration },
    files: [
      {
        path: "/etc/kubernetes/azure.json",
        contentFrom: { secret: { name: `${template}-azure-json`, key } },
      },
    ],
    ...options.kubeadm,
  });
  const machineTemplate = (template: string, fields: object = {}) => {
    const osDisk = { osType: "Linux", diskSizeGB: 64 };
    const spec = {
      vmSize: "Standard_D2s_v3",
      osDisk,
      sshPublicKey: "",
      ...fields,
      ...options.machine,
    };
    return manifest(CAPZ, "AzureMachineTemplate", template, { template: { spec } });
  };

  const controlPlaneTemplate = machineTemplate(controlPlaneName, {
    identity: "UserAssigned",
    userAssignedIdentities: [{ providerID: `azure://${VM_IDENTITY}` }],
  });
  const controlPlane = manifest(
    "controlplane.cluster.x-k8s.io/v1beta1",
    "KubeadmControlPlane",
    controlPlaneName,
    {
      replicas: controlPlanes,
      version,
      machineTemplate: { infrastructureRef: referenceTo(controlPlaneTemplate) },
      kubeadmConfigSpec: {
        clusterConfiguration: {
          controllerManager: { extraArgs: { "cloud-provider": "external" } },
        },
        initConfiguration: { nodeRegistration },
        ...kubeadm(controlPlaneName, "control-plane-azure.json"),
      },
    },
  );
  const workerTemplate = machineTemplate(workersName);
  const workerBootstrap = manifest(
    "bootstrap.cluster.x-k8s.io/v1beta1",
    "KubeadmConfigTemplate",
    workersName,
    {
      template: { spec: kubeadm(workersName, "worker-node-azure.json") },
    },
  );
  const deployment = manifest(CAPI, "MachineDeployment", workersName, {
    clusterName: name,
    replicas: workers,
    selector: {},
    template: {
      spec: {
        clusterName: name,
        version,
        bootstrap: { configRef: referenceTo(workerBootstrap) },
        infrastructureRef: referenceTo(workerTemplate),
      },
    },
  });
  const clusterNetwork = { pods: { cidrBlocks: ["192.168.0.0/16"] } };
  const top = cluster(name, { clusterNetwork, controlPlaneRef: referenceTo(controlPlane) });
  const parts = {
    cluster: { ...top, metadata: { ...top.metadata, ...(labels && { labels }) } },
    azureCluster: azureCluster(name, options.network, { annotations: {} }),
    controlPlaneTemplate,
    controlPlane,
    workerTemplate,
    workerBootstrap,
    deployment,
  };
  return Object.assign(Object.values(parts) as Manifest[], parts);
}

/** Machines are on, and the cluster's identity and `VM_IDENTITY` exist. */
export async function worldWithMachines(
  settings: Record<string, string> = {},
  options: WorldOptions = {},
) {
  const world = await World.withIdentity({ SLIPWAY_MACHINES: "true", ...settings }, options);
  await world.portal.put(groupId("identities"), { location: "westeurope" });
  const reply = await world.azure.handle({
    method: "PUT",
    url: `${VM_IDENTITY}?api-version=2023-01-31`,
    headers: {
      authorization: `Bearer ${world.azure.issueToken("someone-else")}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ location: "westeurope" }),
  });
  if (reply.status >= 300) throw new Error(`cannot make the VMs' identity: ${reply.body}`);
  return world;
}

/** A simulated cluster, as its admin sees it with kubectl. Calls throw until it is initialised. */
export function workloadCluster(world: Pick<World, "clusters">, name = "demo") {
  const find = () =>
    world.clusters.all().find(({ state }) => state.hosts[0]?.name.startsWith(`${name}-`));
  const existing = () => {
    const found = find();
    if (!found)
      throw new Error(`${name} is not initialised: ${JSON.stringify(world.clusters.vms())}`);
    return found;
  };
  const request = (method: string, path: string, sent?: unknown) => {
    const headers = {
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const user = { name: "tester", groups: ["system:masters"] };
    const reply = existing().serve({ method, path, headers, user, body: JSON.stringify(sent) });
    return JSON.parse(JSON.stringify(reply));
  };
  const list = (path: string) => (find() ? request("GET", path).body.items : []);
  return {
    isInitialised: () => find() !== undefined,
    request,
    /** Empty until it is initialised, as `nodes` is. */
    list,
    nodes: () => list("/api/v1/nodes"),
    /** Its Node turns Unknown after 43 seconds. The VM, and any etcd member on it, run on. */
    stopKubelet: (node: string) => existing().setKubeletRunning(node, false),
    startKubelet: (node: string) => existing().setKubeletRunning(node, true),
    /** For a type that the kubelet does not write, such as KernelDeadlock. */
    setNodeCondition: (node: string, type: string, status: string) =>
      existing().setNodeCondition(node, { type, status, reason: type }),
    etcdMembers: () => existing().etcd.members,
    etcdLeader: () => existing().etcd.leader?.name,
    /** As a user who installs a network plugin and the cloud provider by hand. */
    installAddons(names = ["calico-node", "cloud-node-manager"]) {
      for (const each of names)
        request("POST", "/apis/apps/v1/namespaces/kube-system/daemonsets", daemonSet(each));
    },
  };
}

export function daemonSet(name: string): KubeObject {
  const metadata = { labels: { app: name } };
  const spec = {
    tolerations: [{ operator: "Exists" }],
    containers: [{ name, image: `example.test/${name}` }],
  };
  return {
    apiVersion: "apps/v1",
    kind: "DaemonSet",
    metadata: { name, namespace: "kube-system" },
    spec: { selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
  };
}

function manifest<T>(apiVersion: string, kind: string, name: string, spec: T) {
  return { apiVersion, kind, metadata: { name, namespace: "default" }, spec };
}

function referenceTo({ apiVersion, kind, metadata: { name } }: Manifest) {
  return { apiVersion, kind, name };
}
