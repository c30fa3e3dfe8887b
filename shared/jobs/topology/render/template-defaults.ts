import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { TemplateRef } from "../model.ts";
import { mapsAt } from "../../../model/cluster-api/conversion.ts";

// What a template holds once Cluster API or CAPZ has stored it: the defaults of its CRD and its
// webhook, and an empty map for each Go struct that is not a pointer. Classes are written for that.

/** By dotted path, the fields that a map gets if it exists. `*` is each item of a list. */
type Defaults = [path: string, fields: JsonObject | ((map: JsonObject) => JsonObject)][];

const LOAD_BALANCER = { type: "Public", sku: "Standard", idleTimeoutInMinutes: 4 };
const SUBNET = { securityGroup: {}, natGateway: {} };

const AZURE_CLUSTER: Defaults = [
  ["", { azureEnvironment: "AzurePublicCloud", networkSpec: {}, bastionSpec: {} }],
  ["networkSpec", { vnet: {}, apiServerLB: {} }],
  ["networkSpec.vnet", { cidrBlocks: ["10.0.0.0/8"] }],
  ["networkSpec.apiServerLB", LOAD_BALANCER],
  ["networkSpec.nodeOutboundLB", LOAD_BALANCER],
  ["networkSpec.controlPlaneOutboundLB", LOAD_BALANCER],
  ["networkSpec.subnets.*", SUBNET],
  [
    "networkSpec.subnets.*.securityGroup.securityRules.*",
    { direction: "Inbound", action: "Allow" },
  ],
  ["bastionSpec.azureBastion", { subnet: {} }],
  [
    "bastionSpec.azureBastion.subnet",
    { ...SUBNET, role: "bastion", cidrBlocks: ["10.255.255.224/27"] },
  ],
];

const AZURE_MACHINE: Defaults = [
  // CAPZ generates a key, so a patch can replace it.
  ["", { identity: "None", osDisk: {}, sshPublicKey: "" }],
  ["", (spec) => (hasDeprecatedNicFields(spec) ? {} : { networkInterfaces: [{}] })],
  ["osDisk", { osType: "Linux", cachingType: "None" }],
  ["image.marketplace", { thirdPartyImage: false }],
  ["networkInterfaces.*", { privateIPConfigs: 1 }],
  ["dataDisks.*", { cachingType: "ReadWrite" }],
];

const KUBEADM_CONFIG: Defaults = [
  ["", { format: "cloud-config" }],
  [
    "clusterConfiguration",
    { apiServer: {}, controllerManager: {}, scheduler: {}, dns: {}, etcd: {}, networking: {} },
  ],
  ["initConfiguration", { localAPIEndpoint: {}, nodeRegistration: {} }],
  ["initConfiguration.nodeRegistration", { imagePullPolicy: "IfNotPresent" }],
  ["joinConfiguration", { discovery: {}, nodeRegistration: {} }],
  ["joinConfiguration.nodeRegistration", { imagePullPolicy: "IfNotPresent" }],
];

const KUBEADM_CONTROL_PLANE: Defaults = [
  ["", { kubeadmConfigSpec: {}, rolloutStrategy: {} }],
  ["rolloutStrategy", { type: "RollingUpdate", rollingUpdate: {} }],
  ["rolloutStrategy.rollingUpdate", { maxSurge: 1 }],
  ["machineTemplate", { metadata: {} }],
  ...KUBEADM_CONFIG.map(([path, fields]): Defaults[number] => [
    `kubeadmConfigSpec.${path}`,
    fields,
  ]),
];

/** Cluster API's v1beta2 stores a template as it is written. */
const BY_TYPE = new Map([
  ["infrastructure.cluster.x-k8s.io/v1beta1/AzureClusterTemplate", AZURE_CLUSTER],
  ["infrastructure.cluster.x-k8s.io/v1beta1/AzureMachineTemplate", AZURE_MACHINE],
  ["bootstrap.cluster.x-k8s.io/v1beta1/KubeadmConfigTemplate", KUBEADM_CONFIG],
  ["controlplane.cluster.x-k8s.io/v1beta1/KubeadmControlPlaneTemplate", KUBEADM_CONTROL_PLANE],
]);

/** A copy of a template's spec as upstream would store it, or undefined for a type with no defaults. */
export function withUpstreamDefaults(
  { apiVersion, kind }: Pick<TemplateRef, "apiVersion" | "kind">,
  spec: unknown,
): unknown {
  const defaults = BY_TYPE.get(`${apiVersion}/${kind}`);
  if (!defaults) return undefined;
  const copy: unknown = structuredClone(spec ?? {});
  fill(copy, "", { template: {} });
  fill(copy, "template", { spec: {} });
  if (defaults === AZURE_CLUSTER) addSubnets(copy);
  else fill(copy, "template", { metadata: {} });
  for (const [path, fields] of defaults) fill(copy, `template.spec.${path}`, fields);
  return copy;
}

function fill(root: unknown, path: string, fields: Defaults[number][1]): void {
  for (const map of mapsAt(root, path.split(".").filter(Boolean))) {
    const defaults = typeof fields === "function" ? fields(map) : fields;
    for (const [name, value] of Object.entries(defaults)) map[name] ??= structuredClone(value);
  }
}

function addSubnets(spec: unknown): void {
  fill(spec, "template.spec", { networkSpec: {} });
  fill(spec, "template.spec.networkSpec", {
    subnets: [{ role: "control-plane" }, { role: "node" }],
  });
  let nodeSubnets = 0;
  for (const subnet of mapsAt(spec, ["template", "spec", "networkSpec", "subnets", "*"])) {
    const isNode = subnet["role"] === "node";
    if (isNode) nodeSubnets += 1;
    subnet["cidrBlocks"] ??= [`10.${isNode ? nodeSubnets : 0}.0.0/16`];
  }
}

/** The fields that `networkInterfaces` replaced, which cannot be set beside it. */
function hasDeprecatedNicFields(spec: JsonObject): boolean {
  return "subnetName" in spec || "acceleratedNetworking" in spec;
}
