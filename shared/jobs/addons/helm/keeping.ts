import { isOrphaning, isProtected } from "../../../model/annotations.ts";
import { textAt } from "../../../model/json/json-values.ts";
import type { Manifest, StoredObject } from "../../../model/object.ts";
import { selectsCluster } from "../selection.ts";
import { isReleaseOf } from "./release-proxy.ts";

// A chart may be the cluster's network, so each doubt is settled for leaving it installed.

/** `chart` is a HelmChartProxy, or its HelmReleaseProxy. */
export function uninstallsWhenUnselected(chart: Manifest, cluster: Manifest): boolean {
  const installsOnce = textAt(chart, "spec.reconcileStrategy") === "InstallOnce";
  return !installsOnce && !isOrphaning(chart) && !isOrphaning(cluster);
}

/** Whether the deletion of a HelmReleaseProxy leaves its release in the cluster. */
export function staysInstalled(
  release: Manifest,
  cluster: Manifest,
  proxy: StoredObject | undefined,
): boolean {
  if (!uninstallsWhenUnselected(release, cluster)) return true;
  // `kubectl delete -f` goes on to the proxies after a protected Cluster has been refused.
  if (!proxy || proxy.metadata.deletionTimestamp) return isProtected(cluster);
  // A deletion cannot be taken back, but the label that caused it can be put back.
  return selectsCluster(proxy, cluster) !== false && isReleaseOf(proxy, release);
}
