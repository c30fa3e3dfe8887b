import { waiting } from "../../../engine/conditions.ts";
import { Blocked } from "../../../engine/blocked.ts";
import type { PhaseContext } from "../../../engine/pipeline.ts";
import { KubeError } from "../../../kube/client.ts";
import { connectToCluster, type ClusterServices } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { MACHINES_OFF } from "../../../model/cluster-api/enrolment.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import { keyOf, type Manifest, type StoredObject } from "../../../model/object.ts";
import { retryOnConflict } from "../../../store/errors.ts";
import { ANNOTATED_PAUSED, currentReadiness, isAnnotatedPaused } from "../objects.ts";
import type { Readiness } from "../readiness.ts";
import { selectsCluster, type AddonStatus } from "../selection.ts";
import { isInitialized, NOT_INITIALIZED, type Target } from "../target.ts";
import { listDeployed } from "./history.ts";
import { succeeding } from "./imported-release.ts";
import { readProxy, removalReadiness } from "./proxy-type.ts";
import { PROXY, proxyNameOf, releaseProxyFor } from "./release-proxy.ts";
import type { ProxySpec } from "./schema.ts";

// What a Cluster's run does to keep its HelmReleaseProxies matching the proxies that select it.

type Context = PhaseContext<ClusterServices, unknown>;

/** Creates or updates the HelmReleaseProxy for a proxy that selects the cluster. */
export async function syncRelease(
  context: Context,
  target: Target,
  proxy: StoredObject,
  releases: StoredObject[],
): Promise<Readiness> {
  const own = releases.filter((release) => proxyNameOf(release) === proxy.metadata.name);
  if (isAnnotatedPaused(proxy)) return (own[0] && currentReadiness(own[0])) ?? ANNOTATED_PAUSED;
  const spec = readProxy(proxy);
  if (!isInitialized(target)) return NOT_INITIALIZED;

  const wanted = wantedRelease(proxy, spec, target, own);
  // Two releases of one chart would fight over its objects, so the old one goes first.
  const replaced = own.find((release) => !canBecome(release, wanted));
  if (replaced) {
    await context.saveCheckpoint();
    await context.objects.delete(keyOf(replaced), proxy);
    return removalReadiness(replaced);
  }
  return retryOnConflict(() => writeRelease(context, wanted));
}

export function wantedRelease(
  proxy: StoredObject,
  spec: ProxySpec,
  target: Target,
  own: StoredObject[],
): Manifest {
  const wanted = releaseProxyFor(proxy, spec, target);
  const imported = own.find(isImported);
  return imported ? succeeding(imported, proxy, wanted) : wanted;
}

function canBecome(release: StoredObject, wanted: Manifest): boolean {
  return ["metadata.name", "spec.chartName"].every(
    (path) => textAt(release, path) === textAt(wanted, path),
  );
}

async function writeRelease(context: Context, wanted: Manifest): Promise<Readiness> {
  const { objects } = context;
  const live = await objects.get(keyOf(wanted));
  if (live?.metadata.deletionTimestamp) return removalReadiness(live);
  if (live && proxyNameOf(live) !== proxyNameOf(wanted)) {
    const message = `${PROXY} ${proxyNameOf(live)} installs a release of the same name in the same namespace; change spec.releaseName, or a selector`;
    throw new Blocked("DuplicateRelease", message);
  }
  const annotations = { ...live?.metadata.annotations, ...wanted.metadata.annotations };
  await context.saveCheckpoint();
  const saved = await objects.apply(
    { ...wanted, metadata: { ...wanted.metadata, annotations } },
    live,
  );
  return currentReadiness(saved) ?? waiting("Installing", "Helm is about to run");
}

/** Deletes the releases whose proxy has gone or selects the cluster no more, and says how they stand. */
export async function deleteUnselected(
  context: Context,
  { cluster }: Target,
  proxies: StoredObject[],
  releases: StoredObject[],
): Promise<AddonStatus[]> {
  const leaving: AddonStatus[] = [];
  for (const release of releases) {
    const name = proxyNameOf(release);
    const proxy = proxies.find(({ metadata }) => metadata.name === name);
    // A mistake in a selector must not uninstall anything.
    const isWanted = proxy && !proxy.metadata.deletionTimestamp && selectsCluster(proxy, cluster);
    if (proxy && (isWanted !== false || isAnnotatedPaused(proxy))) continue;
    await context.saveCheckpoint();
    await context.objects.delete(keyOf(release), proxy ?? cluster);
    const generation = proxy?.metadata.generation ?? 0;
    leaving.push({ kind: PROXY, name, generation, ...removalReadiness(release) });
  }
  return leaving;
}

/** Wakes the releases that last found their Cluster closed to writes, which it no longer is. */
export async function wakeResumed({ objects }: Context, releases: StoredObject[]): Promise<void> {
  for (const release of releases) {
    const reason = currentReadiness(release)?.reason ?? "";
    if ([MACHINES_OFF, "Paused", "ObserveOnly"].includes(reason))
      await objects.wake(keyOf(release));
  }
}

/** Settled releases skip their resyncs. One listing finds those that someone has changed or removed. */
export async function wakeDrifted(
  context: Context,
  { cluster }: Target,
  releases: StoredObject[],
): Promise<void> {
  const settled = releases.filter(
    (release) =>
      currentReadiness(release)?.status === "True" &&
      textAt(release, "spec.reconcileStrategy") !== "InstallOnce",
  );
  if (settled.length === 0) return;
  let deployed;
  try {
    const client = await connectToCluster(context, cluster);
    deployed = await listDeployed(client, { onlyOurs: !settled.some(isImported) });
  } catch (error) {
    // The Cluster's check of its machines reports a cluster that cannot be reached.
    if (error instanceof KubeError || error instanceof Blocked) return;
    throw error;
  }
  for (const release of settled) {
    const isAsInstalled = deployed.some(
      ({ namespace, releaseName, revision }) =>
        namespace === textAt(release, "spec.namespace") &&
        releaseName === textAt(release, "spec.releaseName") &&
        revision === valueAt(release, "status.revision"),
    );
    if (!isAsInstalled) await context.objects.wake(keyOf(release));
  }
}
