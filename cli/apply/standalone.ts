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

export const CLUSTER = { group: "cluster.x-k8s.io", kind: "Cluster" };
const AZURE_CLUSTER = { group: "infrastructure.cluster.x-k8s.io", kind: "AzureCluster" };

/** A change to the annotation that lets an AzureCluster go ahead without a Cluster. */
export interface StandaloneEdit {
  address: Address;
  standalone: boolean;
}

/**
 * Covers the AzureClusters in the files, and those that a Cluster in the files refers to.
 * An annotation that the user's own manifest sets is left alone.
 */
export async function standaloneEdits(
  client: Pick<Client, "find" | "list">,
  subjects: { draft: Draft; live: StoredObject | undefined }[],
): Promise<StandaloneEdit[]> {
  const ofKind = (name: string): typeof subjects =>
    subjects.filter(({ draft }) => draft.address.kind.kind === name);
  const clusters = ofKind(CLUSTER.kind).map(({ draft }) => draft);
  const azureClusters = ofKind(AZURE_CLUSTER.kind);
  const referred = await referredTo(
    client,
    clusters,
    azureClusters.map(({ draft }) => draft.address.namespace),
  );

  const edits: StandaloneEdit[] = [];
  for (const { draft, live } of azureClusters) {
    if (annotationOf(draft.manifest) !== undefined) continue;
    // A topology finds its AzureCluster by labels, and sets the reference itself.
    const standalone = !referred.has(labelOf(draft.address)) && !isTopologyOwned(draft.manifest);
    if (standalone || annotationOf(live) !== undefined) {
      edits.push({ address: draft.address, standalone });
    }
  }
  const inFiles = new Set(azureClusters.map(({ draft }) => labelOf(draft.address)));
  for (const cluster of clusters) {
    const address = infrastructureOf(cluster.manifest, cluster.address.namespace);
    if (!address || inFiles.has(labelOf(address))) continue;
    if (isSetByApply(await client.find(address))) edits.push({ address, standalone: false });
  }
  return edits;
}

/** Adds the change to a body or patch, but not to its last-applied annotation. */
export function withStandalone(body: JsonObject, edit: StandaloneEdit | undefined): JsonObject {
  if (!edit) return body;
  const metadata = isJsonObject(body["metadata"]) ? body["metadata"] : {};
  const others = isJsonObject(metadata["annotations"]) ? metadata["annotations"] : {};
  const annotations = { ...others, [STANDALONE]: edit.standalone ? "true" : null };
  return { ...body, metadata: { ...metadata, annotations } };
}

export function hasEffect({ standalone }: StandaloneEdit, live: StoredObject | undefined): boolean {
  return standalone !== (annotationOf(live) === "true");
}

export function explainStandalone(
  { address, standalone }: StandaloneEdit,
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

function isSetByApply(live: StoredObject | undefined): boolean {
  const applied = live?.metadata.annotations?.[LAST_APPLIED];
  return annotationOf(live) !== undefined && applied?.includes(`"${STANDALONE}"`) === false;
}

export function kindOf(key: { group: string; kind: string }): Kind {
  const kind = findKind(kinds, key);
  if (!kind) throw new Error(`The table of kinds has no ${key.kind}`);
  return kind;
}
