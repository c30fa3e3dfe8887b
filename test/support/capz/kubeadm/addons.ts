import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { stringify } from "yaml";
import { daemonSet } from "../../machines.ts";
import { CLUSTER_NAME, controlledBy, CREATED, ownedBy, sourceObject } from "../objects.ts";
import { trueConditions } from "../objects.ts";
import { succeed } from "./cloud.ts";
import { generatedName, type Site } from "./site.ts";

const ADDONS = "addons.cluster.x-k8s.io";
const LABELS = { addons: "stock" };

/** For `installAddons`: the cloud provider from a HelmChartProxy, and Calico from a ClusterResourceSet. */
export async function installUpstreamAddons(site: Site) {
  site.network.cluster.metadata.labels = { ...site.network.cluster.metadata.labels, ...LABELS };
  await installChart(site);
  await applyResourceSet(site);
}

/** The proxy names no release, so upstream makes up a name. */
async function installChart({ network, kube, objects }: Site) {
  const { apiVersion, kind, metadata } = network.cluster;
  const { name: cluster, namespace } = metadata;
  const chartName = "cloud-provider-azure";
  const releaseName = `${chartName}-1748854800`;
  const options = {
    enableClientCache: false,
    timeout: "10m0s",
    install: { createNamespace: true },
    upgrade: { maxHistory: 10 },
  };
  const chart = {
    chartName,
    repoURL: "https://charts.example.test",
    namespace: "default",
    options,
  };
  const proxy = sourceObject(
    `${ADDONS}/v1alpha1`,
    "HelmChartProxy",
    { name: chartName, namespace, finalizers: [`helmchartproxy.${ADDONS}`] },
    {
      spec: {
        ...chart,
        clusterSelector: { matchLabels: LABELS },
        valuesTemplate: "infra:\n  clusterName: {{ .Cluster.metadata.name }}\n",
      },
      status: { observedGeneration: 1, conditions: trueConditions("Ready") },
    },
  );
  const release = sourceObject(
    `${ADDONS}/v1alpha1`,
    "HelmReleaseProxy",
    {
      name: generatedName(`${chartName}-${cluster}`, 0),
      namespace,
      labels: {
        [CLUSTER_NAME]: cluster,
        [`helmreleaseproxy.${ADDONS}/helmchartproxy-name`]: chartName,
      },
      annotations: { [`helmreleaseproxy.${ADDONS}/is-release-name-generated`]: "true" },
      finalizers: [`helmreleaseproxy.${ADDONS}`],
      ownerReferences: [controlledBy(proxy)],
    },
    {
      spec: {
        ...chart,
        clusterRef: { apiVersion, kind, name: cluster, namespace },
        releaseName,
        values: `infra:\n  clusterName: ${cluster}\n`,
      },
      status: {
        observedGeneration: 1,
        status: "deployed",
        revision: 1,
        conditions: trueConditions("Ready"),
      },
    },
  );
  objects.push(proxy, release);
  const record = { name: releaseName, version: 1, chart: { metadata: { name: chartName } } };
  await succeed(kube, "POST", "/api/v1/namespaces/default/secrets", {
    apiVersion: "v1",
    kind: "Secret",
    metadata: {
      name: `sh.helm.release.v1.${releaseName}.v1`,
      labels: { owner: "helm", name: releaseName, status: "deployed", version: "1" },
    },
    type: "helm.sh/release.v1",
    data: { release: btoa(gzipSync(JSON.stringify(record)).toString("base64")) },
  });
}

async function applyResourceSet({ network, kube, objects }: Site) {
  const { name: clusterName, namespace } = network.cluster.metadata;
  const manifest = daemonSet("calico-node");
  const text = stringify(manifest, { aliasDuplicateObjects: false });
  const source = { kind: "ConfigMap", name: "calico" };
  const set = sourceObject(
    `${ADDONS}/v1beta2`,
    "ClusterResourceSet",
    { name: "calico", namespace, finalizers: [ADDONS] },
    {
      spec: {
        clusterSelector: { matchLabels: LABELS },
        resources: [source],
        strategy: "Reconcile",
      },
    },
  );
  const owned = { namespace, ownerReferences: [ownedBy(set)] };
  const hash = `sha256:${createHash("sha256").update(text).digest("hex")}`;
  const resources = [{ ...source, hash, lastAppliedTime: CREATED, applied: true }];
  objects.push(
    set,
    sourceObject(
      "v1",
      "ConfigMap",
      { ...owned, name: "calico" },
      { data: { "calico.yaml": text } },
    ),
    sourceObject(
      `${ADDONS}/v1beta2`,
      "ClusterResourceSetBinding",
      { ...owned, name: clusterName },
      { spec: { clusterName, bindings: [{ clusterResourceSetName: "calico", resources }] } },
    ),
  );
  await succeed(kube, "POST", "/apis/apps/v1/namespaces/kube-system/daemonsets", manifest);
}
