import type { ObjectReader, PreviewContext } from "../../engine/pipeline.ts";
import { isImported } from "../../model/annotations.ts";
import { valueAt } from "../../model/json/json-values.ts";
import type { StoredObject } from "../../model/object.ts";
import type { Blocker, Preview } from "../../model/preview.ts";
import { haveSameContent } from "./helm/imported-release.ts";
import { readProxy } from "./helm/proxy-type.ts";
import { listReleases, PROXY, proxyNameOf } from "./helm/release-proxy.ts";
import { wantedRelease } from "./helm/sync-releases.ts";
import { listAddons, readSpec } from "./objects.ts";
import { failureOf } from "./readiness.ts";
import { isRecordOf, readRecords } from "./resource-set/binding.ts";
import { SET, setSchema } from "./resource-set/schema.ts";
import { readSource } from "./resource-set/source.ts";
import { selectsCluster } from "./selection.ts";
import { permittedTarget, type Target } from "./target.ts";

/** For an imported Cluster that is about to be taken over: each add-on that would be installed or changed. */
export async function previewAddons({
  object,
  objects,
}: PreviewContext<unknown, unknown>): Promise<Preview> {
  const warnings: string[] = [];
  // Once Slipway has acted on them, the Cluster's status tells.
  if (!isImported(object) || valueAt(object, "status.addons")) return { resources: [], warnings };
  const services = { machines: { onByDefault: true } };
  const target = await permittedTarget({ object, objects, services }).catch(
    (error: unknown) => void failureOf(error),
  );
  if (!target) return { resources: [], warnings };

  const [proxies, sets, releases] = await Promise.all([
    listAddons(objects, object, PROXY),
    listAddons(objects, object, SET),
    listReleases(objects, object),
  ]);
  const blockers: Blocker[] = [];
  for (const addon of [...proxies, ...sets].filter((each) => selectsCluster(each, object))) {
    const subject = `${addon.kind} ${addon.metadata.name}`;
    try {
      const work =
        addon.kind === PROXY
          ? helmWork(addon, target, releases)
          : await setWork(objects, addon, object);
      if (work) warnings.push(`${subject} would ${work}`);
    } catch (error) {
      const { reason, message } = failureOf(error).readiness;
      blockers.push({ reason, message: `${subject}: ${message}` });
    }
  }
  return { resources: [], warnings, blockers };
}

function helmWork(
  proxy: StoredObject,
  target: Target,
  releases: StoredObject[],
): string | undefined {
  const own = releases.filter((release) => proxyNameOf(release) === proxy.metadata.name);
  const spec = readProxy(proxy);
  const wanted = wantedRelease(proxy, spec, target, own);
  const kept = own.find(({ metadata }) => metadata.name === wanted.metadata.name);
  if (!kept) return `install the chart ${spec.chartName}`;
  const isSame = spec.reconcileStrategy === "InstallOnce" || haveSameContent(kept, wanted);
  return isSame ? undefined : "upgrade its release, whose version or values differ";
}

async function setWork(
  objects: ObjectReader,
  set: StoredObject,
  cluster: StoredObject,
): Promise<string | undefined> {
  const { resources, strategy } = readSpec(setSchema, set);
  const records = await readRecords(objects, cluster, set.metadata.name);
  const due: string[] = [];
  for (const reference of resources) {
    const record = records.find(isRecordOf(reference));
    if (record?.applied && strategy !== "Reconcile") continue;
    const { hash } = await readSource(objects, set, reference);
    if (!record?.applied || record.hash !== hash) due.push(`${reference.kind} ${reference.name}`);
  }
  return due.length > 0 ? `apply ${due.join(", ")}` : undefined;
}
