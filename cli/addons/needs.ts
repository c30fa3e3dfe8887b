import { selectsCluster } from "../../shared/jobs/addons/selection.ts";
import { WAITING_FOR_NETWORK_PLUGIN } from "../../shared/jobs/machines/machine/reasons.ts";
import { conditionsOf } from "../../shared/model/condition.ts";
import { describeKey, keyOf, type StoredObject } from "../../shared/model/object.ts";
import { listAt, textAt } from "../render/fields.ts";
import { ADDONS, type AddonName } from "./catalog.ts";

export interface Surroundings {
  cluster: StoredObject;
  /** The HelmChartProxies and ClusterResourceSets of its namespace. */
  addons: StoredObject[];
  machines: StoredObject[];
}

/** Why the Cluster must not get this add-on, if it must not. Two network plugins would break it. */
export function whyNotNeeded(
  name: AddonName,
  { cluster, addons, machines }: Surroundings,
): string | undefined {
  const { purpose, provider } = ADDONS[name];
  const source = addons.find(
    (addon) =>
      !addon.metadata.deletionTimestamp &&
      selectsCluster(addon, cluster) === true &&
      namesIn(addon).some((text) => provider.test(text)),
  );
  if (source) return `it gets ${purpose} from ${describeKey(keyOf(source))}`;
  return machines.some((machine) => hasAddon(machine, name))
    ? `its Nodes have ${purpose}`
    : undefined;
}

function namesIn(addon: StoredObject): string[] {
  if (addon.kind === "HelmChartProxy") return [textAt(addon, "spec.chartName")];
  return [
    addon.metadata.name,
    ...listAt(addon, "spec.resources").map((each) => textAt(each, "name")),
  ];
}

function hasAddon(machine: StoredObject, name: AddonName): boolean {
  const conditions = conditionsOf(machine);
  if (name === "calico")
    return conditions.some(({ type, status }) => type === "NodeReady" && status === "True");
  // A Machine that lacks both reports the cloud provider.
  const ready = conditions.find(({ type }) => type === "Ready");
  return ready?.status === "True" || ready?.reason === WAITING_FOR_NETWORK_PLUGIN;
}
