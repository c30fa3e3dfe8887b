import { textAt, valueAt } from "../json/json-values.ts";
import type { StoredObject } from "../object.ts";
import { allOfKind, findNamed, labelOf } from "./machine-sources.ts";
import type { ImportRules, SourceCluster } from "./rules.ts";

/** Add-ons are copied as they are. A copied HelmReleaseProxy or binding records what is installed. */
export const addonRules: ImportRules = {
  obstacles: (source) =>
    allOfKind(source, "HelmReleaseProxy")
      .filter((release) => !hasProxy(source, release))
      .map(
        (release) =>
          `${labelOf(release)} has no HelmChartProxy, and Slipway keeps a release only for one that has`,
      ),
  unsettled: (source) =>
    allOfKind(source, "HelmReleaseProxy")
      .filter((release) => !isDeployed(release))
      .map(
        (release) =>
          `${labelOf(release)} has not finished installing, upgrading or removing its release`,
      ),
};

function hasProxy(source: SourceCluster, { metadata: { labels } }: StoredObject): boolean {
  const name = labels?.["helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name"];
  return findNamed(source, "HelmChartProxy", name) !== undefined;
}

function isDeployed(release: StoredObject): boolean {
  const { generation, deletionTimestamp } = release.metadata;
  const isObserved = (valueAt(release, "status.observedGeneration") ?? generation) === generation;
  return !deletionTimestamp && isObserved && textAt(release, "status.status") === "deployed";
}
