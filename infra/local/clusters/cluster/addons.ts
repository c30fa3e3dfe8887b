import { type KubeObject, listAt, textAt, valueAt } from "../api/object.ts";
import { DAEMON_SETS, DEPLOYMENTS, NODES } from "../api/resources.ts";
import { deployedCharts } from "./helm.ts";
import { fitsOn } from "./scheduling.ts";
import type { Host, Sync } from "./sync.ts";

// No container runs, so the two add-ons that a Node needs are known by their names.
const NETWORK_PLUGIN =
  /calico|tigera|cilium|flannel|canal|weave-net|antrea|kindnet|kube-router|kube-ovn|azure-cni/;
const CLOUD_PROVIDER = /cloud-provider-azure|cloud-node-manager/;

export interface Addon {
  /** A chart's name, or a workload's name and images. */
  names: string;
  since: number;
  /** Of a DaemonSet, which works only on the Nodes that it fits. */
  podSpec?: unknown;
}

export function installedAddons(sync: Sync): Record<"network" | "cloudProvider", Addon[]> {
  const { store } = sync;
  const workload = (object: KubeObject): Addon => {
    const { name, uid = "" } = object.metadata;
    const images = listAt(object, "spec.template.spec.containers").map((each) =>
      textAt(each, "image"),
    );
    const podSpec = object.kind === "DaemonSet" ? valueAt(object, "spec.template.spec") : undefined;
    return { names: [name, ...images].join(" "), since: sync.since(uid), podSpec };
  };
  const operators = store
    .list(DEPLOYMENTS)
    .filter(({ metadata }) => metadata.name === "tigera-operator");
  const addons = [
    ...deployedCharts(store).map(({ chart, release }) => ({
      names: chart,
      since: sync.since(release),
    })),
    ...[...store.list(DAEMON_SETS), ...operators].map(workload),
  ];
  return {
    network: addons.filter(({ names }) => NETWORK_PLUGIN.test(names)),
    cloudProvider: addons.filter(({ names }) => CLOUD_PROVIDER.test(names)),
  };
}

export function worksOn(addons: Addon[], { kubelet, joinedAt }: Host, sync: Sync): boolean {
  const node = sync.store.get(NODES, kubelet.nodeName);
  return addons.some(
    ({ since, podSpec }) =>
      (!podSpec || (node && fitsOn(podSpec, node))) &&
      sync.hasCome(Math.max(since, joinedAt) + sync.durations.addonStart),
  );
}
