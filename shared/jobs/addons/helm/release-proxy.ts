import { createHash } from "node:crypto";
import type { ObjectReader } from "../../../engine/pipeline.ts";
import { isImported } from "../../../model/annotations.ts";
import { isEnrolled, MACHINES_FINALIZER } from "../../../model/cluster-api/enrolment.ts";
import { CLUSTER_NAME } from "../../../model/cluster-api/labels.ts";
import { clusterNameOf } from "../../../model/cluster-membership.ts";
import { asStored, textAt } from "../../../model/json/json-values.ts";
import type { Reference } from "../../../model/kind.ts";
import { keyOf, type Manifest, type StoredObject } from "../../../model/object.ts";
import { addonKey, ADDONS, listObjects, ownerReferenceTo } from "../objects.ts";
import type { Target } from "../target.ts";
import type { ProxySpec } from "./schema.ts";
import { renderValues } from "./values.ts";

// A HelmReleaseProxy is one HelmChartProxy's release in one cluster.

export const PROXY = "HelmChartProxy";
export const RELEASE = "HelmReleaseProxy";

/** "true" on a proxy lets it take over a release that Slipway did not install. */
export const ADOPT_RELEASE = "slipway.dev/adopt-release";
const PROXY_NAME = "helmreleaseproxy.addons.cluster.x-k8s.io/helmchartproxy-name";

export function shortHash(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}

export function proxyNameOf({ metadata }: Manifest): string {
  return metadata.labels?.[PROXY_NAME] ?? "";
}

/** It is named after the release, so two proxies can never both hold one release. */
export function releaseProxyFor(proxy: StoredObject, spec: ProxySpec, target: Target): Manifest {
  const { cluster } = target;
  const { apiVersion, kind, metadata } = cluster;
  const { clusterSelector: _selector, valuesTemplate: _template, ...chart } = spec;
  const { releaseName, namespace } = releaseNamesOf(proxy);
  return asStored({
    apiVersion: `${ADDONS}/v1alpha1`,
    kind: RELEASE,
    metadata: {
      name: `${metadata.name}-${releaseName}-${shortHash(metadata.name, namespace, releaseName)}`,
      namespace: metadata.namespace,
      labels: { [CLUSTER_NAME]: metadata.name, [PROXY_NAME]: proxy.metadata.name },
      annotations: { [ADOPT_RELEASE]: proxy.metadata.annotations?.[ADOPT_RELEASE] ?? "false" },
      finalizers: [MACHINES_FINALIZER],
      ownerReferences: [{ ...ownerReferenceTo(cluster), controller: true }],
    },
    spec: {
      ...chart,
      clusterRef: { apiVersion, kind, namespace: metadata.namespace, name: metadata.name },
      releaseName,
      namespace,
      values: renderValues(spec, target),
    },
  });
}

/** The release that a HelmChartProxy, or a HelmReleaseProxy, stands for. */
export function releaseNamesOf(chart: Manifest): { releaseName: string; namespace: string } {
  const defaultName = chart.metadata.name.slice(0, 53).replace(/[.-]+$/, "");
  return {
    releaseName: textAt(chart, "spec.releaseName") || defaultName,
    namespace: textAt(chart, "spec.namespace") || "default",
  };
}

/** Whether a HelmReleaseProxy stands for the release that a HelmChartProxy asks for. */
export function isReleaseOf(proxy: Manifest, release: Manifest): boolean {
  const [asked, has] = [releaseNamesOf(proxy), releaseNamesOf(release)];
  // Where a proxy names no release, upstream makes up a name.
  const isGenerated = isImported(release) && !textAt(proxy, "spec.releaseName");
  return (
    textAt(proxy, "spec.chartName") === textAt(release, "spec.chartName") &&
    asked.namespace === has.namespace &&
    (isGenerated || asked.releaseName === has.releaseName)
  );
}

export async function listReleases(
  objects: ObjectReader,
  cluster: Manifest,
): Promise<StoredObject[]> {
  const { namespace, name } = keyOf(cluster);
  // Upstream's names begin with the chart's.
  const prefix = !isImported(cluster) && { namePrefix: `${name}-` };
  const scope = { group: ADDONS, kind: RELEASE, namespace, ...prefix };
  const listed = await listObjects(objects, scope);
  return listed.filter(
    (release) => (isEnrolled(release) || isImported(release)) && clusterNameOf(release) === name,
  );
}

export function releaseReferences(release: Manifest): Reference[] {
  if (!isEnrolled(release)) return [];
  const { namespace } = keyOf(release);
  const secrets = ["spec.credentials.secret.name", "spec.tlsConfig.caSecret.name"]
    .flatMap((path) => textAt(release, path) ?? [])
    .map((name) => ({ target: { group: "", kind: "Secret", namespace, name }, watches: true }));
  const proxy = proxyNameOf(release);
  // A proxy that is being deleted waits for its releases, and says what holds them up.
  if (!proxy || !textAt(release, "metadata.deletionTimestamp")) return secrets;
  return [...secrets, { target: addonKey(release, PROXY, proxy), informs: true, reports: true }];
}
