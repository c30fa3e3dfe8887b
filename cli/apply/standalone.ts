import { LAST_APPLIED } from "../../shared/model/admission/three-way.ts";
import { STANDALONE } from "../../shared/jobs/azure-cluster/annotations.ts";
import { kinds } from "../../shared/kinds.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { findKind, type Kind } from "../../shared/model/kind.ts";
import { isJsonObject, type JsonObject } from "../../shared/model/json/merge-patch.ts";
import type { Manifest, StoredObject } from "../../shared/model/object.ts";
import type { Address, Client } from "../client/client.ts";
import { textAt } from "../render/fields.ts";
import { labelOf, type Draft } from "./drafts.ts";
import { isTopologyOwned } from "./order.ts";

const CLUSTER = { group: "cluster.x-k8s.io", kind: "Cluster" };
const AZURE_CLUSTER = { group: "infrastructure.cluster.x-k8s.io", kind: "AzureCluster" };

/** A change to the annotation that lets an AzureCluster go ahead without a Cluster. */
export interface Marking {
  address: Address;
  standalone: boolean;
}

/**
 * Decides for each AzureCluster in the files, and for each that a Cluster in the files refers to.
 * An annotation that the user's own manifest sets is left alone.
 */
export async function markingsFor(
  client: Pick<Client, "find" | "list">,
  subjects: { draft: Draft; live: StoredObject | undefined }[],
): Promise<Marking[]> {
  const ofKind = (name: string): typeof subjects =>
    subjects.filter(({ draft }) => draft.address.kind.kind === name);
  const clusters = ofKind(CLUSTER.kind).map(({ draft }) => draft);
  const azureClusters = ofKind(AZURE_CLUSTER.kind);
  const referred = await referredTo(
    client,
    clusters,
    azureClusters.map(({ draft }) => draft.address.namespace),
  );

  const markings: Marking[] = [];
  for (const { draft, live } of azureClusters) {
    if (annotationOf(draft.manifest) !== undefined) continue;
    // A topology finds its AzureCluster by labels, and sets the reference itself.
    const standalone = !referred.has(labelOf(draft.address)) && !isTopologyOwned(draft.manifest);
    if (standalone || annotationOf(live) !== undefined) {
      markings.push({ address: draft.address, standalone });
    }
  }
  const inFiles = new Set(azureClusters.map(({ draft }) => labelOf(draft.address)));
  for (const cluster of clusters) {
    const address = infrastructureOf(cluster.manifest, cluster.address.namespace);
    if (!address || inFiles.has(labelOf(address))) continue;
    if (wasMarkedByApply(await client.find(address))) markings.push({ address, standalone: false });
  }
  return markings;
}

/** Adds a marking to a body or patch. It stays out of the record of what the user applied. */
export function withMarking(body: JsonObject, { standalone }: Marking): JsonObject {
  const metadata = isJsonObject(body["metadata"]) ? body["metadata"] : {};
  const others = isJsonObject(metadata["annotations"]) ? metadata["annotations"] : {};
  const annotations = { ...others, [STANDALONE]: standalone ? "true" : null };
  return { ...body, metadata: { ...metadata, annotations } };
}

export function isNews({ standalone }: Marking, live: StoredObject | undefined): boolean {
  return standalone !== (annotationOf(live) === "true");
}

export function explainMarking(
  { address, standalone }: Marking,
  is: "is" | "would be" = "is",
): string {
  return standalone
    ? `No Cluster refers to ${labelOf(address)}, so it ${is} annotated ${STANDALONE}: "true".`
    : `A Cluster now refers to ${labelOf(address)}, so its ${STANDALONE} annotation ${is} removed.`;
}

/** The AzureClusters that a Cluster will refer to once the files are applied. */
async function referredTo(
  client: Pick<Client, "list">,
  clusters: Draft[],
  namespaces: string[],
): Promise<Set<string>> {
  const kind = kindOf(CLUSTER);
  const targets = new Map<string, Address | undefined>();
  for (const namespace of new Set(namespaces)) {
    for (const stored of await client.list({ kind, namespace })) {
      targets.set(`${namespace}/${stored.metadata.name}`, infrastructureOf(stored, namespace));
    }
  }
  for (const { address, manifest } of clusters) {
    const target = infrastructureOf(manifest, address.namespace);
    if (target) targets.set(`${address.namespace}/${address.name}`, target);
  }
  return new Set([...targets.values()].flatMap((target) => (target ? [labelOf(target)] : [])));
}

export function infrastructureOf(cluster: Manifest, namespace: string): Address | undefined {
  const reference = valueAt(cluster, "spec.infrastructureRef");
  const name = textAt(reference, "name");
  if (!name || textAt(reference, "kind") !== AZURE_CLUSTER.kind) return undefined;
  return { kind: kindOf(AZURE_CLUSTER), namespace, name };
}

function annotationOf(object: Manifest | undefined): string | undefined {
  return object?.metadata.annotations?.[STANDALONE];
}

function wasMarkedByApply(live: StoredObject | undefined): boolean {
  const applied = live?.metadata.annotations?.[LAST_APPLIED];
  return annotationOf(live) !== undefined && applied?.includes(`"${STANDALONE}"`) === false;
}

function kindOf(key: { group: string; kind: string }): Kind {
  const kind = findKind(kinds, key);
  if (!kind) throw new Error(`The table of kinds has no ${key.kind}`);
  return kind;
}
