import { sizeNamed } from "../../arm/compute/sizes.ts";
import { type KubeObject, listAt, mapAt } from "../api/object.ts";
import type { Draft } from "../api/store.ts";
import type { Taint } from "../vm/kubeadm-schema.ts";
import type { Host } from "./sync.ts";

const CONTROL_PLANE = "node-role.kubernetes.io/control-plane";
const UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized";

/** The Node as its kubelet registers it and kubeadm marks it. */
export function newNode({ kubelet, memberId, version, address, size }: Host): Draft {
  const { nodeName: name, args } = kubelet;
  const isExternal = args["cloud-provider"] === "external";
  const asked = (args["node-labels"] ?? "").split(",").filter(Boolean);
  const labels = {
    "kubernetes.io/arch": "amd64",
    "kubernetes.io/hostname": name,
    "kubernetes.io/os": "linux",
    ...(Object.fromEntries(asked.map((label) => `${label}=`.split("=", 2))) as Record<
      string,
      string
    >),
    ...(memberId && {
      [CONTROL_PLANE]: "",
      "node.kubernetes.io/exclude-from-external-load-balancers": "",
    }),
  };
  const taints = [
    ...(kubelet.taints ?? (memberId ? [{ key: CONTROL_PLANE, effect: "NoSchedule" }] : [])),
    ...(isExternal ? [{ key: UNINITIALIZED, value: "true", effect: "NoSchedule" }] : []),
  ];
  const nodeInfo = {
    kubeletVersion: version,
    operatingSystem: "linux",
    architecture: "amd64",
    osImage: "Simulated",
    kernelVersion: "none",
    containerRuntimeVersion: "none",
  };
  const { cpus = 2, memoryGb = 8 } = sizeNamed(size) ?? {};
  const capacity = { cpu: String(cpus), memory: `${memoryGb * 1024}Mi`, pods: "110" };
  // With an external cloud provider, the kubelet leaves addresses to that.
  const addresses = isExternal ? undefined : addressesOf(name, address);
  return {
    metadata: { name, labels },
    spec: { taints, providerID: args["provider-id"] },
    status: { nodeInfo, addresses, capacity, allocatable: capacity },
  };
}

/** What cloud-provider-azure does to a Node that waits for it, if it can find the VM. */
export function initialised(
  node: KubeObject,
  { id, size, zone, address, kubelet }: Host,
): KubeObject {
  const taints = listAt<Taint>(node, "spec.taints");
  const isFound = id.toLowerCase().startsWith(`${kubelet.cloudGroup}/`.toLowerCase());
  if (!isFound || !taints.some(({ key }) => key === UNINITIALIZED)) return node;
  const providerID = `azure://${id.replace(/(?<=\/resourceGroups\/)[^/]+/i, (group) => group.toLowerCase())}`;
  const labels = {
    ...node.metadata.labels,
    "node.kubernetes.io/instance-type": size,
    "topology.kubernetes.io/zone": zone ?? "0",
  };
  return {
    ...node,
    metadata: { ...node.metadata, labels },
    spec: {
      providerID,
      ...mapAt(node, "spec"),
      taints: taints.filter(({ key }) => key !== UNINITIALIZED),
    },
    status: { ...mapAt(node, "status"), addresses: addressesOf(node.metadata.name, address) },
  };
}

function addressesOf(name: string, address: string): { type: string; address: string }[] {
  return [
    { type: "InternalIP", address },
    { type: "Hostname", address: name },
  ];
}
