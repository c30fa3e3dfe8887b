import type { StoredObject } from "../../../../shared/model/object.ts";
import { CAPI, CAPZ, CLUSTER_NAME, controlledBy } from "../objects.ts";
import { sourceObject, sourceSecret, trueConditions, trueV1beta2Conditions } from "../objects.ts";
import { cloudConfigOf, configSpecOf, placeToken, type Role } from "./bootstrap.ts";
import { succeed } from "./cloud.ts";
import { CLUSTER_SECRET } from "./secrets.ts";
import { referenceTo, type Site, type SourceObject } from "./site.ts";
import { addBootstrapExtension, azureMachineSpecOf, createVm } from "./virtual-machine.ts";

export const BOOTSTRAP = "bootstrap.cluster.x-k8s.io/v1beta2";
const YEAR = 365 * 24 * 3600 * 1000;

export interface MachineRequest {
  name: string;
  role: Role;
  owner: StoredObject;
  labels: Record<string, string>;
  version: string;
  zone: string | undefined;
  availabilitySet?: string | undefined;
  machineTemplate: SourceObject;
  /** A KubeadmConfigTemplate, or else the control plane's settings. */
  bootstrap: { template: SourceObject } | { spec: object };
  hasExtension?: boolean | undefined;
}

/** Boots one VM, waits for its Node, and adds its objects to the site. Returns the Machine. */
export async function createMachine(site: Site, request: MachineRequest) {
  const { name, role, owner, version, zone, availabilitySet, machineTemplate, bootstrap } = request;
  const { name: clusterName, namespace } = site.network.cluster.metadata;
  const isControlPlane = role !== "worker";
  const given = "spec" in bootstrap ? bootstrap.spec : bootstrap.template.spec.template.spec;
  const kubeadm = configSpecOf(site, given, role, name);
  const customData = cloudConfigOf(site, kubeadm, role, version);
  const spec = azureMachineSpecOf(site, name, machineTemplate.spec.template.spec, isControlPlane);
  const createdAt = site.now();

  const token = kubeadm.joinConfiguration?.discovery.bootstrapToken.token;
  const expire = token && (await placeToken(site.kube, token));
  const vm = { name, spec, isControlPlane, version, zone, availabilitySet, customData };
  const address = await createVm(site, vm);
  const node = `/api/v1/nodes/${name}`;
  await site.arm.until(async () => (await site.kube("GET", node))?.status === 200);
  await expire?.();
  if (request.hasExtension) await addBootstrapExtension(site, name);
  const onNode = {
    [CLUSTER_NAME]: clusterName,
    "cluster.x-k8s.io/cluster-namespace": namespace,
    "cluster.x-k8s.io/labels-from-machine": "",
    "cluster.x-k8s.io/machine": name,
    "cluster.x-k8s.io/owner-kind": owner.kind,
    "cluster.x-k8s.io/owner-name": owner.metadata.name,
  };
  await succeed(site.kube, "PATCH", node, { metadata: { annotations: onNode } });

  const labels = { ...request.labels, [CLUSTER_NAME]: clusterName };
  const self = { apiVersion: CAPI, kind: "Machine", metadata: { name, namespace } };
  const part = { name, namespace, labels, ownerReferences: [controlledBy(self)] };
  const addresses = [
    { type: "InternalDNS", address: name },
    { type: "InternalIP", address },
  ];
  const expiry = isControlPlane ? timeOf(createdAt + YEAR) : undefined;
  const azureMachine = sourceObject(
    CAPZ,
    "AzureMachine",
    {
      ...part,
      annotations: clonedFrom(machineTemplate),
      finalizers: ["azuremachine.infrastructure.cluster.x-k8s.io"],
    },
    {
      spec,
      status: {
        ready: true,
        vmState: "Succeeded",
        addresses,
        conditions: trueConditions("Ready", "DisksReady", "NetworkInterfacesReady", "VMRunning"),
      },
    },
  );
  const annotations =
    "template" in bootstrap
      ? clonedFrom(bootstrap.template)
      : { "machine.cluster.x-k8s.io/certificates-expiry": expiry! };
  const config = sourceObject(
    BOOTSTRAP,
    "KubeadmConfig",
    { ...part, annotations },
    {
      spec: kubeadm,
      status: {
        dataSecretName: name,
        initialization: { dataSecretCreated: true },
        observedGeneration: 1,
        conditions: trueV1beta2Conditions("Ready", "DataSecretAvailable"),
      },
    },
  );
  const data = sourceSecret(
    { ...part, labels: { [CLUSTER_NAME]: clusterName }, ownerReferences: [controlledBy(config)] },
    { value: customData, format: "cloud-config" },
    CLUSTER_SECRET,
  );
  const hook = { "pre-terminate.delete.hook.machine.cluster.x-k8s.io/kcp-cleanup": "" };
  const machine = sourceObject(
    CAPI,
    "Machine",
    {
      ...part,
      annotations: isControlPlane ? hook : {},
      finalizers: ["machine.cluster.x-k8s.io"],
      ownerReferences: [controlledBy(owner)],
    },
    {
      spec: {
        clusterName,
        version,
        ...(zone && { failureDomain: zone }),
        providerID: spec.providerID,
        bootstrap: { configRef: referenceTo(config), dataSecretName: name },
        infrastructureRef: referenceTo(azureMachine),
        deletion: { nodeDeletionTimeoutSeconds: 10 },
      },
      status: {
        phase: "Running",
        observedGeneration: 1,
        nodeRef: { name },
        addresses,
        ...(expiry && { certificatesExpiryDate: expiry }),
        initialization: { bootstrapDataSecretCreated: true, infrastructureProvisioned: true },
        conditions: trueV1beta2Conditions("Available", "Ready", "UpToDate", "NodeHealthy"),
      },
    },
  );
  machine.metadata.creationTimestamp = timeOf(createdAt);
  site.objects.push(machine, config, data, azureMachine);
  return machine as SourceObject;
}

function clonedFrom({ apiVersion, kind, metadata }: StoredObject) {
  return {
    "cluster.x-k8s.io/cloned-from-name": metadata.name,
    "cluster.x-k8s.io/cloned-from-groupkind": `${kind}.${apiVersion.split("/")[0]}`,
  };
}

function timeOf(time: number) {
  return new Date(time).toISOString().replace(/\.\d+/, "");
}
