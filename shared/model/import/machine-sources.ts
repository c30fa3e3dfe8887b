import { versionOf } from "../cluster-api/conversion.ts";
import { conditionsOf } from "../condition.ts";
import { textAt, valueAt } from "../json/json-values.ts";
import { describeKey, groupOf, keyOf, type Manifest, type StoredObject } from "../object.ts";
import type { SourceCluster } from "./rules.ts";

// Reading a management cluster's machine objects, in either API version.

export function isOfKind({ apiVersion, kind }: Manifest, wanted: string): boolean {
  return kind === wanted && groupOf(apiVersion).endsWith("cluster.x-k8s.io");
}

export function allOfKind({ objects }: SourceCluster, kind: string): StoredObject[] {
  return objects.filter((object) => isOfKind(object, kind));
}

/** An object in the Cluster's namespace. */
export function findNamed(
  { cluster, objects }: SourceCluster,
  kind: string | undefined,
  name: string | undefined,
): StoredObject | undefined {
  return objects.find(
    ({ kind: other, metadata }) =>
      other === kind && metadata.name === name && metadata.namespace === cluster.metadata.namespace,
  );
}

/** The object that the reference at this path names. */
export function findReferenced(
  source: SourceCluster,
  holder: Manifest,
  path: string,
): StoredObject | undefined {
  return findNamed(source, textAt(holder, `${path}.kind`), textAt(holder, `${path}.name`));
}

export function kubeadmControlPlaneOf(source: SourceCluster): StoredObject | undefined {
  const found = findReferenced(source, source.cluster, "spec.controlPlaneRef");
  return found && isOfKind(found, "KubeadmControlPlane") ? found : undefined;
}

export function templatePathOf(controlPlane: Manifest): string {
  return versionOf(controlPlane) === "v1beta1"
    ? "spec.machineTemplate.infrastructureRef"
    : "spec.machineTemplate.spec.infrastructureRef";
}

/** A condition's status. v1beta1 keeps the newer conditions in a list of their own. */
export function upstreamCondition(object: Manifest, wanted: string): string | undefined {
  const newer = conditionsOf({ status: valueAt(object, "status.v1beta2") });
  return [...newer, ...conditionsOf(object)].find(({ type }) => type === wanted)?.status;
}

export function labelOf(object: Manifest): string {
  return describeKey(keyOf(object));
}

export function isInitializedUpstream(controlPlane: Manifest): boolean {
  const paths = ["status.initialized", "status.initialization.controlPlaneInitialized"];
  return paths.some((path) => valueAt(controlPlane, path) === true);
}
