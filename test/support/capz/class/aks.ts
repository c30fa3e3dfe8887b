import { capzAksCluster } from "../aks/aks.ts";
import { POOLS, VERSION } from "../aks/cluster.ts";
import type { CapzCloud } from "../kubeadm/cloud.ts";
import { generatedName, referenceTo, type SourceObject } from "../kubeadm/site.ts";
import { CAPI, CLUSTER_NAME, controlledBy, sourceObject } from "../objects.ts";
import { appliedByTopology } from "./applied.ts";

const OF_CLUSTER = { [CLUSTER_NAME]: "demo", "topology.cluster.x-k8s.io/owned": "" };

/** An AKS cluster of the AzureManaged API, with the class that it was made from. */
export async function capzAksClassCluster(cloud: CapzCloud) {
  const aks = await capzAksCluster(cloud, { api: "managed" });
  const added: SourceObject[] = [];
  const add = (apiVersion: string, kind: string, metadata, spec: object) => {
    const object = sourceObject(apiVersion, kind, { namespace: "default", ...metadata }, { spec });
    added.push(object as SourceObject);
    return object;
  };
  /** Marks the object as the topology's, and returns the class's reference to its template. */
  const madeFrom = (object, name: string, spec: object, labels: object = OF_CLUSTER) => {
    const { apiVersion } = object;
    const { kind } = add(apiVersion, `${object.kind}Template`, { name }, { template: { spec } });
    Object.assign(object.metadata, {
      labels: { ...object.metadata.labels, ...labels },
      managedFields: appliedByTopology(apiVersion, { metadata: { labels }, spec }),
    });
    return { templateRef: { apiVersion, kind, name } };
  };

  const { subscriptionID, identityRef, location, sku } = aks.controlPlane
    .spec as SourceObject["spec"];
  const controlPlane = madeFrom(aks.controlPlane, "aks", {
    subscriptionID,
    identityRef,
    location,
    sku,
    version: "v1.30.0",
    // Go writes these, and the control plane's webhook then fills them in.
    resourceGroupName: "",
    virtualNetwork: { name: "", cidrBlock: "", subnet: { name: "", cidrBlock: "" } },
  });
  const pools = POOLS.map(({ name, count, scaling }, index) => {
    const [machinePool, pool] = [aks.machinePools[index], aks.pools[index]] as SourceObject[];
    const entry = { name: `mp-${index}`, class: name, ...(!scaling && { replicas: count }) };
    const labels = { ...OF_CLUSTER, "topology.cluster.x-k8s.io/pool-name": entry.name };
    // Cluster API wants a bootstrap config for each pool, though AKS reads none.
    const owned = { ownerReferences: [controlledBy(machinePool)] };
    const metadata = { name: generatedName(`demo-${entry.name}`, "bootstrap"), ...owned };
    const config = add(`bootstrap.${CAPI}`, "KubeadmConfig", metadata, {});
    machinePool.metadata.labels = labels;
    machinePool.spec.template.metadata = { labels };
    machinePool.spec.template.spec.bootstrap = {
      configRef: referenceTo(config),
      dataSecretName: config.metadata.name,
    };
    const { providerIDList: _, ...spec } = pool.spec;
    const bootstrap = madeFrom(config, name, {}, labels);
    const infrastructure = madeFrom(pool, name, spec, labels);
    return { entry, ofClass: { class: name, bootstrap, infrastructure } };
  });

  const infrastructure = madeFrom(aks.infrastructure, "aks", {});
  const workers = { machinePools: pools.map(({ ofClass }) => ofClass) };
  add(CAPI, "ClusterClass", { name: "aks" }, { infrastructure, controlPlane, workers });
  const topology = {
    classRef: { name: "aks" },
    version: `v${VERSION}`,
    workers: { machinePools: pools.map(({ entry }) => entry) },
  };
  Object.assign(aks.cluster.spec, { topology });
  aks.cluster.metadata.labels = OF_CLUSTER;
  return { ...aks, topology, objects: [...added, ...aks.objects] };
}
