import type { Metadata } from "../../../../shared/model/object.ts";
import type { CapzCloud } from "../kubeadm/cloud.ts";
import { runControllers, type ControllerOptions } from "../kubeadm/controllers.ts";
import { generatedName, referenceTo, type SourceObject } from "../kubeadm/site.ts";
import { capzNetwork } from "../network.ts";
import { CAPI, CLUSTER_NAME, controlledBy, ownedBy, sourceObject } from "../objects.ts";
import { trueV1beta2Conditions } from "../objects.ts";
import { appliedByTopology } from "./applied.ts";
import { azureJsonFile, capzClass, CHECKS, SUBNETS, TAGS, type CapzClass } from "./class.ts";

const OWNED = "topology.cluster.x-k8s.io/owned";
const DEPLOYMENT_NAME = "topology.cluster.x-k8s.io/deployment-name";

export interface CapzClassClusterOptions extends ControllerOptions {
  name?: string;
  /** Default: a `capzClass()`. The cluster is in its namespace. */
  from?: CapzClass;
  controlPlanes?: number;
  workers?: number;
  version?: string;
}

/** A running cluster, and all that Cluster API's topology controller has made for it from a class. */
export async function capzClassCluster(cloud: CapzCloud, options: CapzClassClusterOptions = {}) {
  const { name = "demo", from = capzClass(), version = "v1.33.4" } = options;
  const { controlPlanes = 1, workers = 1 } = options;
  const { clusterClass, templates, identity } = from;
  const { namespace } = clusterClass.metadata;
  const network = await capzNetwork(cloud.arm, {
    name,
    namespace,
    identity,
    infrastructureName: generatedName(name, "infrastructure"),
    subnetNames: SUBNETS,
    additionalTags: TAGS,
  });
  const { cluster, azureCluster } = network;
  const ofCluster = { [CLUSTER_NAME]: name, [OWNED]: "" };
  const ofWorkers = { ...ofCluster, [DEPLOYMENT_NAME]: "md-0" };

  /** `defaults` are what a webhook adds to the spec, and nobody owns. */
  const applied = (type: Type, given: Metadata, spec: object, defaults: object = {}) => {
    const { labels, annotations } = given;
    const isControlled = type.kind === "KubeadmControlPlane";
    const metadata = {
      ...given,
      namespace,
      ownerReferences: [(isControlled ? controlledBy : ownedBy)(cluster)],
      managedFields: appliedByTopology(type.apiVersion, {
        metadata: { labels, annotations },
        spec,
      }),
    };
    const content = structuredClone({ spec: { ...spec, ...defaults } });
    return sourceObject(type.apiVersion, type.kind, metadata, content) as SourceObject;
  };
  const copy = (template: SourceObject, stem: string, labels: Labels, patched: object = {}) => {
    const metadata = { name: generatedName(stem, template.kind), labels, ...clonedFrom(template) };
    return applied(template, metadata, { template: { spec: { ...specOf(template), ...patched } } });
  };
  const filesFor = ({ metadata }: SourceObject, key: string) => ({
    files: [azureJsonFile(`${metadata.name}-azure-json`, key)],
  });
  const healthCheck = ({ metadata }: SourceObject, labels: Labels) => {
    const selector = { matchLabels: { [OWNED]: "", ...labels } };
    const checks = { ...CHECKS, nodeStartupTimeoutSeconds: 600 };
    const type = { apiVersion: CAPI, kind: "MachineHealthCheck" };
    const spec = { clusterName: name, selector, checks };
    return applied(type, { name: metadata.name, labels: ofCluster }, spec);
  };

  const controlPlaneTemplate = copy(templates.machine, name, ofCluster);
  const { kubeadmConfigSpec, ...settings } = specOf(templates.controlPlane);
  const controlPlane = applied(
    { apiVersion: templates.controlPlane.apiVersion, kind: "KubeadmControlPlane" },
    {
      name: generatedName(name, "control plane"),
      labels: ofCluster,
      ...clonedFrom(templates.controlPlane),
    },
    {
      ...settings,
      replicas: controlPlanes,
      version,
      machineTemplate: {
        metadata: { labels: ofCluster },
        spec: { infrastructureRef: referenceTo(controlPlaneTemplate) },
      },
      kubeadmConfigSpec: {
        ...kubeadmConfigSpec,
        ...filesFor(controlPlaneTemplate, "control-plane-azure.json"),
      },
    },
    rollingUpdate({ maxSurge: 1 }),
  );

  const stem = `${name}-md-0`;
  const workerTemplate = copy(templates.machine, stem, ofWorkers);
  const workerFiles = filesFor(workerTemplate, "worker-node-azure.json");
  const workerBootstrap = copy(templates.bootstrap, stem, ofWorkers, workerFiles);
  const labels = { tier: "general", ...ofWorkers };
  const machine = {
    clusterName: name,
    version,
    bootstrap: { configRef: referenceTo(workerBootstrap) },
    infrastructureRef: referenceTo(workerTemplate),
  };
  const deployment = applied(
    { apiVersion: CAPI, kind: "MachineDeployment" },
    { name: generatedName(stem, "deployment"), labels },
    {
      clusterName: name,
      replicas: workers,
      selector: { matchLabels: ofWorkers },
      template: { metadata: { labels }, spec: machine },
    },
    rollingUpdate({ maxSurge: 1, maxUnavailable: 0 }),
  );
  const parts = {
    controlPlaneTemplate,
    controlPlane,
    controlPlaneCheck: healthCheck(controlPlane, { "cluster.x-k8s.io/control-plane": "" }),
    workerTemplate,
    workerBootstrap,
    deployment,
    workerCheck: healthCheck(deployment, { [DEPLOYMENT_NAME]: "md-0" }),
  };

  const marks = { labels: ofCluster, ...clonedFrom(templates.network) };
  const intent = { metadata: marks, spec: specOf(templates.network) };
  Object.assign(azureCluster.metadata, {
    labels: ofCluster,
    annotations: { ...azureCluster.metadata.annotations, ...marks.annotations },
    managedFields: appliedByTopology(azureCluster.apiVersion, intent),
  });
  cluster.metadata.labels = ofCluster;
  cluster.spec["topology"] = {
    classRef: { name: clusterClass.metadata.name },
    version,
    controlPlane: { replicas: controlPlanes },
    workers: { machineDeployments: [{ name: "md-0", class: "worker", replicas: workers }] },
    // The webhook writes a variable's default into the Cluster.
    variables: [{ name: "workerSize", value: specOf(templates.machine).vmSize }],
  };

  const site = await runControllers(cloud, network, Object.values(parts), options);
  const conditions = cluster.status["conditions"] as object[];
  conditions.push(...trueV1beta2Conditions("TopologyReconciled"));
  const objects = [...from.objects, ...site.objects];
  return { ...site, ...parts, cluster, azureCluster, from, objects };
}

export type CapzClassCluster = Awaited<ReturnType<typeof capzClassCluster>>;

type Labels = Record<string, string>;
type Type = { apiVersion: string; kind: string };

function specOf(template: SourceObject) {
  return template.spec.template.spec;
}

function clonedFrom({ apiVersion, kind, metadata }: SourceObject) {
  const annotations = {
    "cluster.x-k8s.io/cloned-from-name": metadata.name,
    "cluster.x-k8s.io/cloned-from-groupkind": `${kind}.${apiVersion.split("/")[0]}`,
  };
  return { annotations };
}

function rollingUpdate(pace: object) {
  return { rollout: { strategy: { type: "RollingUpdate", rollingUpdate: pace } } };
}
