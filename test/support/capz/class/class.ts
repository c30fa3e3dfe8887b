import { SUBSCRIPTION } from "../../manifests.ts";
import { capzIdentity, type CapzIdentity } from "../identity.ts";
import type { SourceObject } from "../kubeadm/site.ts";
import { LOCATION } from "../network-spec.ts";
import { CAPI, CAPZ, ownedBy, sourceObject } from "../objects.ts";

export const SUBNETS: [string, string] = ["control-plane-subnet", "node-subnet"];
export const TAGS = { team: "shop" };
export const CHECKS = {
  unhealthyNodeConditions: [{ type: "Ready", status: "Unknown", timeoutSeconds: 300 }],
};

const EXTERNAL = [{ name: "cloud-provider", value: "external" }];
const NODE = { name: '{{ ds.meta_data["local_hostname"] }}', kubeletExtraArgs: EXTERNAL };

/** In the form of the key that CAPZ makes up for a template that has none. */
const MADE_UP_KEY = (() => {
  const head = Buffer.from("000000077373682d727361000000030100010000010100", "hex");
  const key = Buffer.concat([head, Buffer.alloc(256, 0xc5)]);
  return btoa(`ssh-rsa ${key.toString("base64")}\n`);
})();

export interface CapzClassOptions {
  name?: string;
  namespace?: string;
  identity?: CapzIdentity;
}

/**
 * A ClusterClass in v1beta2 and its templates, as a management cluster stores them. Clusters may
 * share it. `written` has the templates that CAPZ's webhooks changed, as their author wrote them.
 */
export function capzClass(options: CapzClassOptions = {}) {
  const { name = "standard", namespace = "default" } = options;
  const { identity = capzIdentity({ namespace }) } = options;
  const ownerReferences = [
    ownedBy({ apiVersion: CAPI, kind: "ClusterClass", metadata: { name, namespace } }),
  ];
  const template = (apiVersion: string, kind: string, suffix: string, spec: object) => {
    const metadata = { name: `${name}-${suffix}`, namespace, ownerReferences };
    const content = { spec: { template: { spec } } };
    return sourceObject(apiVersion, kind, metadata, content) as SourceObject;
  };
  const asWritten = ({ apiVersion, kind, metadata }: SourceObject, spec: object) => ({
    apiVersion,
    kind,
    metadata: { name: metadata.name, namespace },
    spec: { template: { spec } },
  });

  const { apiVersion, kind, metadata } = identity.identity;
  const site = {
    subscriptionID: SUBSCRIPTION,
    location: LOCATION,
    identityRef: { apiVersion, kind, name: metadata.name, namespace: metadata.namespace },
    additionalTags: TAGS,
  };
  const subnets = [
    { name: SUBNETS[0], role: "control-plane" },
    { name: SUBNETS[1], role: "node" },
  ];
  const network = template(CAPZ, "AzureClusterTemplate", "network", {
    ...site,
    azureEnvironment: "AzurePublicCloud",
    bastionSpec: {},
    networkSpec: {
      vnet: { cidrBlocks: ["10.0.0.0/8"] },
      apiServerLB: { type: "Public", sku: "Standard", idleTimeoutInMinutes: 4 },
      subnets: subnets.map((subnet, index) => ({
        ...subnet,
        cidrBlocks: [`10.${index}.0.0/16`],
        securityGroup: {},
        natGateway: { name: "" },
      })),
    },
  });
  const size = { vmSize: "Standard_D2s_v3", osDisk: { osType: "Linux", diskSizeGB: 128 } };
  const machine = template(CAPZ, "AzureMachineTemplate", "machine", {
    ...size,
    osDisk: { ...size.osDisk, cachingType: "None" },
    identity: "None",
    networkInterfaces: [{ privateIPConfigs: 1 }],
    sshPublicKey: MADE_UP_KEY,
  });
  const controlPlane = template(`controlplane.${CAPI}`, "KubeadmControlPlaneTemplate", "control", {
    kubeadmConfigSpec: {
      clusterConfiguration: { controllerManager: { extraArgs: EXTERNAL } },
      initConfiguration: { nodeRegistration: NODE },
      joinConfiguration: { nodeRegistration: NODE },
    },
    remediation: { maxRetry: 3 },
  });
  const bootstrap = template(`bootstrap.${CAPI}`, "KubeadmConfigTemplate", "worker", {
    joinConfiguration: { nodeRegistration: NODE },
    preKubeadmCommands: ["swapoff -a"],
  });

  const onWorkers = { machineDeploymentClass: { names: ["worker"] } };
  const fileFrom = (builtin: string, key: string) => {
    const secret = `{{ .builtin.${builtin}.infrastructureRef.name }}-azure-json`;
    return { template: JSON.stringify([azureJsonFile(secret, key)]) };
  };
  const vmSize = { type: "string", default: size.vmSize };
  const spec = {
    infrastructure: refTo(network),
    controlPlane: {
      ...refTo(controlPlane),
      machineInfrastructure: refTo(machine),
      healthCheck: { checks: CHECKS },
    },
    workers: {
      machineDeployments: [
        {
          class: "worker",
          metadata: { labels: { tier: "general" } },
          bootstrap: refTo(bootstrap),
          infrastructure: refTo(machine),
          healthCheck: { checks: CHECKS },
        },
      ],
    },
    variables: [{ name: "workerSize", required: true, schema: { openAPIV3Schema: vmSize } }],
    patches: [
      patch("worker-size", machine, onWorkers, "vmSize", { variable: "workerSize" }),
      patch(
        "control-plane-azure-json",
        controlPlane,
        { controlPlane: true },
        "kubeadmConfigSpec/files",
        fileFrom("controlPlane.machineTemplate", "control-plane-azure.json"),
      ),
      patch(
        "worker-azure-json",
        bootstrap,
        onWorkers,
        "files",
        fileFrom("machineDeployment", "worker-node-azure.json"),
      ),
    ],
  };
  const clusterClass = sourceObject(CAPI, "ClusterClass", { name, namespace }, { spec });
  const templates = { network, machine, controlPlane, bootstrap };
  const written = [
    asWritten(network, { ...site, networkSpec: { subnets } }),
    asWritten(machine, { ...size, sshPublicKey: "", enableIPForwarding: false }),
  ];
  const objects = [clusterClass, ...Object.values(templates)];
  return { clusterClass, templates, written, identity, objects };
}

export type CapzClass = ReturnType<typeof capzClass>;

export function azureJsonFile(secret: string, key: string) {
  const file = { path: "/etc/kubernetes/azure.json", owner: "root:root", permissions: "0644" };
  return { ...file, contentFrom: { secret: { name: secret, key } } };
}

function refTo({ apiVersion, kind, metadata: { name } }: SourceObject) {
  return { templateRef: { apiVersion, kind, name } };
}

function patch(
  name: string,
  { apiVersion, kind }: SourceObject,
  matchResources: object,
  field: string,
  valueFrom: object,
) {
  const jsonPatches = [{ op: "add", path: `/spec/template/spec/${field}`, valueFrom }];
  return { name, definitions: [{ selector: { apiVersion, kind, matchResources }, jsonPatches }] };
}
