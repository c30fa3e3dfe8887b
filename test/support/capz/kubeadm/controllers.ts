import type { StoredObject } from "../../../../shared/model/object.ts";
import { daemonSet } from "../../machines.ts";
import { ZONES } from "../network-spec.ts";
import type { CapzNetwork } from "../network.ts";
import { CAPI, CLUSTER_NAME, controlledBy, sourceObject } from "../objects.ts";
import { trueV1beta2Conditions } from "../objects.ts";
import { succeed, type CapzCloud } from "./cloud.ts";
import { createMachine } from "./machine.ts";
import { azureJsonSecret, clusterSecrets } from "./secrets.ts";
import { generatedName, referenceTo, type Site, type SourceObject } from "./site.ts";

export const REVISION = "machinedeployment.clusters.x-k8s.io/revision";
const HASH = "machine-template-hash";

export interface ControllerOptions {
  /** Workers that have no zone go in an availability set, as in a region without zones. */
  availabilitySets?: boolean;
  /** Each VM has the bootstrap extension, as from an older CAPZ. */
  bootstrapExtension?: boolean;
  /** Installs the network plugin and the cloud provider. Default: two DaemonSets. */
  installAddons?: (site: Site) => Promise<void>;
}

/**
 * Does what Cluster API and CAPZ do for these objects in v1beta2: one KubeadmControlPlane, any
 * MachineDeployments, and their templates. It gives them their statuses, points the Cluster at the
 * control plane, and returns with every object of the cluster in `objects`. Kubernetes is 1.31 or later.
 */
export async function runControllers(
  cloud: CapzCloud,
  network: CapzNetwork,
  declared: StoredObject[],
  options: ControllerOptions = {},
): Promise<Site> {
  const ofKind = (wanted: string) =>
    declared.filter(({ kind }) => kind === wanted) as SourceObject[];
  const controlPlane = ofKind("KubeadmControlPlane")[0]!;
  const secrets = await clusterSecrets(network, controlPlane, cloud.now());
  const azureJson = ofKind("AzureMachineTemplate").map((each) => azureJsonSecret(network, each));
  const objects = [...network.objects, ...declared, ...secrets.objects, ...azureJson];
  const kube = cloud.connect(secrets.admin);
  const site: Site = { ...cloud, ...secrets, network, kube, objects, sshPorts: [] };

  await runControlPlane(site, controlPlane, options);
  for (const deployment of ofKind("MachineDeployment"))
    await runDeployment(site, deployment, options);
  await cloud.arm.until(async () => {
    const { items } = await succeed(kube, "GET", "/api/v1/nodes");
    return items.every(isReady);
  });

  const { spec, status } = network.cluster;
  spec["controlPlaneRef"] = referenceTo(controlPlane);
  status["initialization"] = { infrastructureProvisioned: true, controlPlaneInitialized: true };
  const conditions = ["Available", "InfrastructureReady", "ControlPlaneInitialized"];
  status["conditions"] = trueV1beta2Conditions(...conditions);
  return site;
}

async function runControlPlane(site: Site, owner: SourceObject, options: ControllerOptions) {
  const { replicas, version, machineTemplate, kubeadmConfigSpec } = owner.spec;
  const { name } = owner.metadata;
  const cluster = site.network.cluster.metadata.name;
  for (let index = 0; index < replicas; index += 1) {
    await createMachine(site, {
      name: generatedName(name, index),
      role: index === 0 ? "init" : "control-plane",
      owner,
      labels: {
        ...machineTemplate.metadata?.labels,
        "cluster.x-k8s.io/control-plane": "",
        "cluster.x-k8s.io/control-plane-name": name,
      },
      version,
      zone: ZONES[index % ZONES.length],
      machineTemplate: find(site, machineTemplate.spec.infrastructureRef),
      bootstrap: { spec: kubeadmConfigSpec },
      hasExtension: options.bootstrapExtension,
    });
    if (index === 0) await (options.installAddons ?? installDaemonSets)(site);
  }
  owner.metadata.finalizers = ["kubeadm.controlplane.cluster.x-k8s.io"];
  owner.status = {
    ...countsOf(replicas, "Available", "Initialized", "MachinesUpToDate"),
    version,
    selector: `${CLUSTER_NAME}=${cluster},cluster.x-k8s.io/control-plane`,
    initialization: { controlPlaneInitialized: true },
  };
}

/** The deployment has been rolled once, and its first set is still there, empty. */
async function runDeployment(site: Site, deployment: SourceObject, options: ControllerOptions) {
  const { replicas, template, clusterName } = deployment.spec;
  const { name } = deployment.metadata;
  const before = { ...template.spec.infrastructureRef, name: `${name}-first` };
  const first = setOf(deployment, 1, 0, { ...template.spec, infrastructureRef: before });
  const owner = setOf(deployment, 2, replicas, template.spec);
  site.objects.push(first, owner);
  const { version, failureDomain: zone, infrastructureRef, bootstrap } = template.spec;
  for (let index = 0; index < replicas; index += 1) {
    await createMachine(site, {
      name: generatedName(owner.metadata.name, index),
      role: "worker",
      owner,
      labels: {
        ...owner.spec.template.metadata.labels,
        "cluster.x-k8s.io/deployment-name": name,
        "cluster.x-k8s.io/set-name": owner.metadata.name,
      },
      version,
      zone,
      availabilitySet: options.availabilitySets && !zone ? `${clusterName}_${name}-as` : undefined,
      machineTemplate: find(site, infrastructureRef),
      bootstrap: { template: find(site, bootstrap.configRef) },
      hasExtension: options.bootstrapExtension,
    });
  }
  deployment.metadata.annotations = { ...deployment.metadata.annotations, [REVISION]: "2" };
  deployment.metadata.finalizers = ["cluster.x-k8s.io/machinedeployment"];
  deployment.status = { ...countsOf(replicas, "Available", "MachinesUpToDate"), phase: "Running" };
}

function setOf(deployment: SourceObject, revision: number, replicas: number, spec: object) {
  const { clusterName, selector, template, replicas: desired } = deployment.spec;
  const name = generatedName(deployment.metadata.name, `set ${revision}`);
  const hash = { [HASH]: `${2_718_281_828 + revision}-${name.slice(-5)}` };
  const labels = { ...template.metadata?.labels, ...hash };
  const metadata = {
    name,
    namespace: deployment.metadata.namespace,
    labels: { ...labels, "cluster.x-k8s.io/deployment-name": deployment.metadata.name },
    annotations: {
      [REVISION]: String(revision),
      "machinedeployment.clusters.x-k8s.io/desired-replicas": String(desired),
      "machinedeployment.clusters.x-k8s.io/max-replicas": String(desired + 1),
    },
    finalizers: ["cluster.x-k8s.io/machineset"],
    ownerReferences: [controlledBy(deployment)],
  };
  return sourceObject(CAPI, "MachineSet", metadata, {
    spec: {
      clusterName,
      replicas,
      deletion: { order: "Random" },
      selector: { matchLabels: { ...selector.matchLabels, ...hash } },
      template: { metadata: { ...template.metadata, labels }, spec },
    },
    status: countsOf(replicas, "MachinesReady"),
  });
}

function countsOf(replicas: number, ...conditions: string[]) {
  return {
    observedGeneration: 1,
    replicas,
    readyReplicas: replicas,
    availableReplicas: replicas,
    upToDateReplicas: replicas,
    conditions: trueV1beta2Conditions(...conditions),
  };
}

async function installDaemonSets({ kube }: Site) {
  for (const name of ["calico-node", "cloud-node-manager"])
    await succeed(kube, "POST", "/apis/apps/v1/namespaces/kube-system/daemonsets", daemonSet(name));
}

function isReady({ spec, status }: SourceObject) {
  const ready = status.conditions.find(({ type }: { type: string }) => type === "Ready");
  return Boolean(spec.providerID) && ready?.status === "True";
}

function find({ objects }: Site, { kind, name }: { kind: string; name: string }) {
  const found = objects.find((each) => each.kind === kind && each.metadata.name === name);
  if (!found) throw new Error(`the fixture has no ${kind} ${name}`);
  return found as SourceObject;
}
