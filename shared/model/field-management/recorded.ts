import { CLUSTER_NAME, PAUSED } from "../cluster-api/labels.ts";
import { REPLICAS_MANAGED_BY } from "../cluster-api/machine-pool.ts";
import { isJsonObject, mergePatch } from "../json/merge-patch.ts";
import type { StoredObject } from "../object.ts";

/** Slipway's own names, and those under which a MachineDeployment numbers its revisions. */
const RECORD_PREFIX = /^(([^/]+\.)?slipway\.dev|machinedeployment\.clusters\.x-k8s\.io)\//;
const RECORD_NAMES = [CLUSTER_NAME, PAUSED, REPLICAS_MANAGED_BY];
/** The API groups of the owners that jobs give to objects. */
const OWNER_GROUP = /^(([^/]+\.)?cluster\.x-k8s\.io|argoproj\.io)\//;
/** As a patch that removes them: the fields of a spec in which Cluster API's controllers report. */
const REPORTED = { controlPlaneEndpoint: null, providerID: null, providerIDList: null };

/** The object without what jobs record in it, its protection, its pause, and a control plane's size. */
export function withoutRecorded(object: StoredObject): StoredObject {
  const { labels, annotations, finalizers, ownerReferences } = object.metadata;
  const metadata = {
    ...object.metadata,
    labels: withoutRecords(labels),
    annotations: withoutRecords(annotations),
    finalizers: unlessEmpty(finalizers?.filter((name) => !isRecord(name))),
    ownerReferences: unlessEmpty(
      ownerReferences?.filter(({ apiVersion }) => !OWNER_GROUP.test(apiVersion)),
    ),
  };
  const { spec } = object;
  if (!isJsonObject(spec)) return { ...object, metadata };
  const removals = {
    ...REPORTED,
    ...(spec["paused"] === true && { paused: null }),
    // Workers that lose their count keep it by default, but a control plane would shrink to one.
    ...(object.kind.endsWith("ControlPlane") && { replicas: null }),
  };
  return { ...object, metadata, spec: mergePatch(spec, removals) };
}

function isRecord(name: string): boolean {
  return RECORD_PREFIX.test(name) || RECORD_NAMES.includes(name);
}

function withoutRecords(map: Record<string, string> = {}): Record<string, string> | undefined {
  const entries = unlessEmpty(Object.entries(map).filter(([name]) => !isRecord(name)));
  return entries && Object.fromEntries(entries);
}

function unlessEmpty<T>(list: T[] | undefined): T[] | undefined {
  return list?.length ? list : undefined;
}
