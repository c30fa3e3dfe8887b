import { withAnnotation } from "../annotations.ts";
import type { Cluster } from "../cluster-api/cluster.ts";
import { DEPLOYMENT_NAME, TOPOLOGY_OWNED } from "../cluster-api/labels.ts";
import { conditionsOf } from "../condition.ts";
import { fieldAt, textAt, valueAt } from "../json/json-values.ts";
import { isJsonObject } from "../json/merge-patch.ts";
import { versionOf } from "../kind.ts";
import { describeKey, groupOf, keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { ImportRules, SourceCluster } from "./rules.ts";
import { isUnconverted } from "./versions.ts";

/** On a copy, until a topology adopts it: the fields that its class had set, as FieldsV1. */
export const CLASS_FIELDS = "topology.slipway.dev/class-fields";

/** The field manager of Cluster API's topology controller. */
const TOPOLOGY_CONTROLLER = "capi-topology";
const UPGRADE_HOOK = "before-upgrade.hook.cluster.cluster.x-k8s.io/";

export const topologyRules: ImportRules = {
  copy(copy, original) {
    if (!(TOPOLOGY_OWNED in (copy.metadata.labels ?? {}))) return copy;
    return withDeploymentLabel(withClassFields(copy, original));
  },
  obstacles: ({ cluster, objects }) => {
    if (!cluster.spec.topology) return [];
    const clusterClass = objects.find(({ kind }) => kind === "ClusterClass");
    if (clusterClass) return objects.flatMap((each) => versionMismatch(clusterClass, each));
    return [`${describeKey(keyOf(cluster))} names a ClusterClass that was not found`];
  },
  unsettled: ({ cluster }) => (cluster.spec.topology ? unreconciled(cluster) : []),
  notes: hookNotes,
};

/**
 * The version in which to read each group that a class names. Its patches are written for that
 * version, whichever the source prefers.
 */
export function classVersions(clusterClass: Manifest): Map<string, string> {
  const { infrastructure, controlPlane, workers } = Object(clusterClass["spec"]);
  const apiVersions = templateVersionsIn([infrastructure, controlPlane, workers]);
  return new Map(apiVersions.map((each) => [groupOf(each), versionOf(each)]));
}

function templateVersionsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(templateVersionsIn);
  if (!isJsonObject(value)) return [];
  const apiVersion = textAt(value, "ref.apiVersion") ?? textAt(value, "templateRef.apiVersion");
  return [...(apiVersion ? [apiVersion] : []), ...templateVersionsIn(Object.values(value))];
}

function versionMismatch(clusterClass: Manifest, object: Manifest): string[] {
  const group = groupOf(object.apiVersion);
  if (!isUnconverted(object) || object.kind === "KubeadmConfig") return [];
  const [wanted, given] = [classVersions(clusterClass).get(group), versionOf(object.apiVersion)];
  if (!wanted || wanted === given) return [];
  return [
    `${describeKey(keyOf(object))} is served as ${given}, but ${describeKey(keyOf(clusterClass))} is written for ${wanted}; update the class at the source`,
  ];
}

/** Without this record, a field that the class no longer sets would look like someone else's. */
function withClassFields(copy: Manifest, original: StoredObject): Manifest {
  const entries = valueAt(original, "metadata.managedFields");
  const applied: unknown = [entries]
    .flat()
    .find((entry) => textAt(entry, "manager") === TOPOLOGY_CONTROLLER);
  const fields = valueAt(applied, "fieldsV1");
  return isJsonObject(fields) ? withAnnotation(copy, CLASS_FIELDS, JSON.stringify(fields)) : copy;
}

/** Cluster API finds a deployment's health check by its name, and Slipway by this label. */
function withDeploymentLabel(copy: Manifest): Manifest {
  const name = fieldAt(copy, ["spec", "selector", "matchLabels", DEPLOYMENT_NAME]);
  if (copy.kind !== "MachineHealthCheck" || typeof name !== "string") return copy;
  const labels = { ...copy.metadata.labels, [DEPLOYMENT_NAME]: name };
  return { ...copy, metadata: { ...copy.metadata, labels } };
}

/** An upgrade that an annotation defers is as settled as it will get, and so is a pause. */
function unreconciled(cluster: Cluster): string[] {
  const condition = conditionsOf(cluster).find(({ type }) => type === "TopologyReconciled");
  if (!condition || condition.status === "True") return [];
  const { reason, message = reason } = condition;
  if (/(Deferred|Paused)$/.test(reason)) return [];
  return [`${describeKey(keyOf(cluster))} does not match its class yet: ${message}`];
}

function hookNotes({ cluster }: SourceCluster): string[] {
  return Object.keys(cluster.metadata.annotations ?? {})
    .filter((name) => name.startsWith(UPGRADE_HOOK))
    .map(
      (name) =>
        `the annotation ${name} of ${describeKey(keyOf(cluster))} will not hold an upgrade back`,
    );
}
