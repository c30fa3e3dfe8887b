import { isDeepStrictEqual } from "node:util";
import type { ManagedKind, ObjectReader } from "../../engine/pipeline.ts";
import { onlyNewProblems } from "../../engine/writes/review.ts";
import { isEnrolled } from "../../model/cluster-api/enrolment.ts";
import { storedOnlyWarnings } from "../../model/cluster-api/stored-kinds.ts";
import { describeKey, keyOf, type StoredObject } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { firstFew } from "../../runtime/first-few.ts";
import type { MachineSettings } from "../../runtime/machine-settings.ts";
import { uninstallsWhenUnselected } from "./helm/keeping.ts";
import { PROXY } from "./helm/release-proxy.ts";
import { listAddons } from "./objects.ts";
import { addonStatusIn, clustersWithMachines, selectsCluster } from "./selection.ts";

/** Refuses a faulty add-on that Slipway would act on. Any other is another provider's to judge. */
export function addonReview(
  machines: Pick<MachineSettings, "onByDefault">,
  problemsOf: (addon: StoredObject) => Problem[],
): NonNullable<ManagedKind<unknown>["review"]> {
  return async (addon, previous, objects) => {
    if (addon.metadata.deletionTimestamp) return { problems: [], warnings: [] };
    const clusters = await clustersWithMachines(objects, keyOf(addon).namespace, { machines });
    const isOurs = isEnrolled(addon) || machines.onByDefault;
    if (!isOurs && clusters.length === 0)
      return { problems: [], warnings: storedOnlyWarnings(addon) };

    const found = problemsOf(addon);
    if (!isOurs && clusters.every((cluster) => selectsCluster(addon, cluster) === false))
      return { problems: [], warnings: found };
    const { problems, warnings } = onlyNewProblems(found, previous ? problemsOf(previous) : []);
    const losing = clusters.filter(
      (cluster) => previous && isInstalled(previous, cluster) && loses(cluster, addon),
    );
    if (losing.length > 0) {
      const names = firstFew(losing.map(keyOf).map(describeKey), 5).join(", ");
      const message = `no longer selects ${names}, so the chart is uninstalled there`;
      warnings.push({ path: ["spec", "clusterSelector"], message });
    }
    return { problems, warnings };
  };
}

/** Warns whoever changes a Cluster's labels of each chart that this uninstalls. */
export async function labelWarnings(
  cluster: StoredObject,
  previous: StoredObject,
  objects: ObjectReader,
): Promise<Problem[]> {
  if (isDeepStrictEqual(cluster.metadata.labels, previous.metadata.labels)) return [];
  const proxies = await listAddons(objects, cluster, PROXY);
  return proxies
    .filter((proxy) => isInstalled(proxy, previous) && loses(cluster, proxy))
    .map(({ metadata: { name } }) => ({
      path: ["metadata", "labels"],
      message: `no longer match ${PROXY} ${name}, so its chart is uninstalled`,
    }));
}

function isInstalled(addon: StoredObject, cluster: StoredObject): boolean {
  return addonStatusIn(cluster, keyOf(addon)) !== undefined && !!selectsCluster(addon, cluster);
}

function loses(cluster: StoredObject, addon: StoredObject): boolean {
  return (
    addon.kind === PROXY &&
    selectsCluster(addon, cluster) === false &&
    uninstallsWhenUnselected(addon, cluster)
  );
}
