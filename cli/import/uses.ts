import { CREDENTIAL_FROM } from "../../shared/azure/identity/aso-secret.ts";
import { isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { textAt, valueAt } from "../../shared/model/json/json-values.ts";
import { isJsonObject, type JsonObject } from "../../shared/model/json/merge-patch.ts";
import { groupOf, keyOf, type Manifest, type ObjectKey } from "../../shared/model/object.ts";
import { isAsoGroup, isClusterApiGroup } from "./discovery.ts";

export const CLUSTER = { group: "cluster.x-k8s.io", kind: "Cluster" };
export const IDENTITY = { group: "infrastructure.cluster.x-k8s.io", kind: "AzureClusterIdentity" };
export const SECRET = { group: "", kind: "Secret" };

/** Fields that hold a Secret's `name`, and perhaps its `namespace`, with no kind beside them. */
const SECRET_FIELDS = new Set(["secret", "clientSecret", "caSecret"]);

/** They hold users' own values, which can look like references. */
const OPAQUE_FIELDS = new Set(["variables", "patches"]);

/** The objects that this one names. They need not exist. */
export function usedBy(object: Manifest): ObjectKey[] {
  const { group, namespace } = keyOf(object);
  if (isAsoGroup(group)) return asoOwnersOf(object);
  if (!isClusterApiGroup(group)) return [];
  const usesDefault = object.kind === "AzureASOManagedControlPlane" && !namesCredential(object);
  return [
    ...[classKeyOf(object) ?? []].flat(),
    ...(usesDefault ? [{ ...SECRET, namespace, name: "aso-credential" }] : []),
    ...namedIn(object["spec"], "spec", namespace),
  ];
}

export function classKeyOf(object: Manifest): ObjectKey | undefined {
  if (!isCluster(object)) return undefined;
  const text = (path: string): string | undefined => textAt(object, `spec.topology.${path}`);
  const name = text("classRef.name") ?? text("class");
  const namespace = text("classRef.namespace") ?? text("classNamespace") ?? keyOf(object).namespace;
  return name ? { ...CLUSTER, kind: "ClusterClass", namespace, name } : undefined;
}

/** The resources that an AzureASOManaged* object embeds. */
export function embeddedIn(object: Manifest): unknown[] {
  const resources = valueAt(object, "spec.resources");
  return object.kind.startsWith("AzureASOManaged") && Array.isArray(resources) ? resources : [];
}

/** The ASO objects that CAPZ makes of them. */
export function embeddedKeysOf(object: Manifest): ObjectKey[] {
  return embeddedIn(object).map((each) => ({
    group: groupOf(textAt(each, "apiVersion") ?? ""),
    kind: textAt(each, "kind") ?? "",
    namespace: keyOf(object).namespace,
    name: textAt(each, "metadata.name") ?? "",
  }));
}

function namesCredential(controlPlane: Manifest): boolean {
  const managed = embeddedIn(controlPlane).find(
    (each) => textAt(each, "kind") === "ManagedCluster",
  );
  const annotations = valueAt(managed, "metadata.annotations");
  return isJsonObject(annotations) && CREDENTIAL_FROM in annotations;
}

function asoOwnersOf({
  metadata: { namespace = "", ownerReferences = [] },
}: Manifest): ObjectKey[] {
  return ownerReferences
    .map(({ apiVersion, kind, name }) => ({ group: groupOf(apiVersion), kind, namespace, name }))
    .filter(({ group }) => isAsoGroup(group));
}

/** References have the same few shapes in every kind and version, so one walk finds them all. */
function* namedIn(value: unknown, field: string, namespace: string): Iterable<ObjectKey> {
  if (OPAQUE_FIELDS.has(field)) return;
  if (typeof value === "string" && (field === "dataSecretName" || field === CREDENTIAL_FROM)) {
    yield { ...SECRET, namespace, name: value };
  }
  if (Array.isArray(value)) for (const item of value) yield* namedIn(item, field, namespace);
  if (!isJsonObject(value)) return;
  const [name, kind] = [textAt(value, "name"), kindNamedBy(value, field)];
  if (name && kind) yield { ...kind, namespace: textAt(value, "namespace") ?? namespace, name };
  for (const [inner, each] of Object.entries(value)) yield* namedIn(each, inner, namespace);
}

function kindNamedBy(value: JsonObject, field: string): typeof SECRET | undefined {
  if (field === "identityRef") return IDENTITY;
  if (SECRET_FIELDS.has(field)) return SECRET;
  const kind = textAt(value, "kind");
  const group = textAt(value, "apiGroup") ?? groupOf(textAt(value, "apiVersion") ?? "");
  // A release or a binding names its Cluster, and uses nothing of it.
  return kind && kind !== CLUSTER.kind ? { group, kind } : undefined;
}
