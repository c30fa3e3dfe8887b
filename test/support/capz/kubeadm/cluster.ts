import type { StoredObject } from "../../../../shared/model/object.ts";
import { capzNetwork, type CapzNetworkOptions } from "../network.ts";
import { CAPI, CAPZ, CLUSTER_NAME, controlledBy, ownedBy, sourceObject } from "../objects.ts";
import { trueV1beta2Conditions } from "../objects.ts";
import type { CapzCloud } from "./cloud.ts";
import { runControllers, type ControllerOptions } from "./controllers.ts";
import { BOOTSTRAP } from "./machine.ts";
import { referenceTo, type SourceObject } from "./site.ts";

export interface CapzClusterOptions extends CapzNetworkOptions, ControllerOptions {
  controlPlanes?: number;
  workers?: number;
  version?: string;
  /** More fields for each AzureMachineTemplate's machines. */
  controlPlaneMachine?: object;
  workerMachine?: object;
}

/** A running kubeadm cluster with no class, and all that its management cluster holds, in v1beta2. */
export async function capzKubeadmCluster(cloud: CapzCloud, options: CapzClusterOptions = {}) {
  const { controlPlanes = 1, workers = 1, version = "v1.33.4" } = options;
  const network = await capzNetwork(cloud.arm, options);
  const { cluster } = network;
  const { name: clusterName, namespace } = cluster.metadata;
  const [controlPlaneName, workersName] = [`${clusterName}-control-plane`, `${clusterName}-md-0`];
  const labels = { [CLUSTER_NAME]: clusterName };
  const owned = (apiVersion: string, kind: string, name: string, spec: object) => {
    const isControlled = kind === "KubeadmControlPlane";
    const ownerReferences = [(isControlled ? controlledBy : ownedBy)(cluster)];
    const marks = kind.endsWith("Template") ? { ownerReferences } : { labels, ownerReferences };
    return sourceObject(apiVersion, kind, { name, namespace, ...marks }, { spec }) as SourceObject;
  };
  const machineTemplate = (name: string, fields?: object) => {
    const osDisk = { osType: "Linux", diskSizeGB: 128, cachingType: "None" };
    const networkInterfaces = [{ privateIPConfigs: 1 }];
    const spec = {
      vmSize: "Standard_D2s_v3",
      osDisk,
      identity: "None",
      networkInterfaces,
      ...fields,
    };
    return owned(CAPZ, "AzureMachineTemplate", name, { template: { spec } });
  };

  const controlPlaneTemplate = machineTemplate(controlPlaneName, {
    dataDisks: [{ nameSuffix: "etcddisk", diskSizeGB: 256, lun: 0, cachingType: "ReadWrite" }],
    ...options.controlPlaneMachine,
  });
  const controlPlane = owned(`controlplane.${CAPI}`, "KubeadmControlPlane", controlPlaneName, {
    replicas: controlPlanes,
    version,
    machineTemplate: { spec: { infrastructureRef: referenceTo(controlPlaneTemplate) } },
    rollout: { strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: 1 } } },
    kubeadmConfigSpec: {
      ...kubeadmFor(controlPlaneName, "control-plane-azure.json"),
      clusterConfiguration: { controllerManager: { extraArgs: EXTERNAL } },
      initConfiguration: { nodeRegistration: NODE },
    },
  });
  const workerTemplate = machineTemplate(workersName, options.workerMachine);
  const workerBootstrap = owned(BOOTSTRAP, "KubeadmConfigTemplate", workersName, {
    template: { spec: kubeadmFor(workersName, "worker-node-azure.json") },
  });
  const matchLabels = { ...labels, "cluster.x-k8s.io/deployment-name": workersName };
  const rollingUpdate = { maxSurge: 1, maxUnavailable: 0 };
  const deployment = owned(CAPI, "MachineDeployment", workersName, {
    clusterName,
    replicas: workers,
    selector: { matchLabels },
    rollout: { strategy: { type: "RollingUpdate", rollingUpdate } },
    template: {
      metadata: { labels: matchLabels },
      spec: {
        clusterName,
        version,
        bootstrap: { configRef: referenceTo(workerBootstrap) },
        infrastructureRef: referenceTo(workerTemplate),
      },
    },
  });
  const healthCheck = owned(CAPI, "MachineHealthCheck", `${clusterName}-mhc`, {
    clusterName,
    selector: { matchLabels: labels },
    checks: {
      nodeStartupTimeoutSeconds: 600,
      unhealthyNodeConditions: [{ type: "Ready", status: "Unknown", timeoutSeconds: 300 }],
    },
  });
  healthCheck.status = {
    observedGeneration: 1,
    expectedMachines: controlPlanes + workers,
    currentHealthy: controlPlanes + workers,
    conditions: trueV1beta2Conditions("RemediationAllowed"),
  };

  const templates = { controlPlaneTemplate, workerTemplate, workerBootstrap };
  const parts = { ...templates, controlPlane, deployment, healthCheck };
  const site = await runControllers(cloud, network, Object.values(parts), options);
  const machines = site.objects.filter(({ kind }: StoredObject) => kind === "Machine");
  return { ...site, ...parts, cluster, machines: machines as SourceObject[] };
}

export type CapzKubeadmCluster = Awaited<ReturnType<typeof capzKubeadmCluster>>;

const EXTERNAL = [{ name: "cloud-provider", value: "external" }];
const NODE = { name: '{{ ds.meta_data["local_hostname"] }}', kubeletExtraArgs: EXTERNAL };

function kubeadmFor(template: string, key: string) {
  const contentFrom = { secret: { name: `${template}-azure-json`, key } };
  const file = { path: "/etc/kubernetes/azure.json", owner: "root:root", permissions: "0644" };
  return { files: [{ ...file, contentFrom }], joinConfiguration: { nodeRegistration: NODE } };
}
