import type { ObjectReader } from "../../engine/pipeline.ts";
import { ACCEPT_CORRECTIONS } from "../../azure/network/corrections.ts";
import { isOrphaning, listedIn } from "../../model/annotations.ts";
import { groupOf, keyOf, type Manifest, type ObjectKey } from "../../model/object.ts";
import { skipsMachineCheck } from "../../model/skip-machine-check.ts";
import { PAUSED, STANDALONE } from "./annotations.ts";
import type { Owner } from "./checkpoint.ts";

export const DEFAULT_API_PORT = 6443;

/** The little of a Cluster that matters here. Admission has checked it. */
interface ClusterSpec {
  paused?: boolean;
  clusterNetwork?: {
    apiServerPort?: number;
    pods?: { cidrBlocks?: string[] };
    services?: { cidrBlocks?: string[] };
  };
  infrastructureRef?: { kind?: string; name?: string };
}

export interface OwnerSearch {
  /** The Cluster that was found last time. It stays the owner for as long as it refers here. */
  known: ObjectKey | undefined;
  /** Whether to look for another, which costs a query. */
  search: boolean;
}

export async function findOwner(
  objects: ObjectReader,
  azureCluster: Manifest,
  { known, search }: OwnerSearch,
): Promise<Owner | undefined> {
  const previous = known && (await objects.get(known));
  if (previous && refersTo(previous, azureCluster)) return ownerFrom(previous);
  if (search || known) {
    for await (const referrer of objects.referrers(keyOf(azureCluster))) {
      if (refersTo(referrer, azureCluster)) return ownerFrom(referrer);
    }
  }
  const { name, annotations } = azureCluster.metadata;
  const standalone = annotations?.[STANDALONE] === "true";
  return standalone ? { name, apiPort: DEFAULT_API_PORT, paused: false } : undefined;
}

function refersTo(object: Manifest, { kind, metadata }: Manifest): boolean {
  const isCluster = object.kind === "Cluster" && groupOf(object.apiVersion) === "cluster.x-k8s.io";
  const reference = isCluster ? specOf(object).infrastructureRef : undefined;
  return reference?.kind === kind && reference.name === metadata.name;
}

function ownerFrom(cluster: Manifest): Owner {
  const { clusterNetwork } = specOf(cluster);
  const apiPort = clusterNetwork?.apiServerPort ?? DEFAULT_API_PORT;
  const { name, annotations } = cluster.metadata;
  const paused = specOf(cluster).paused === true || annotations?.[PAUSED] !== undefined;
  const orphans = isOrphaning(cluster);
  const acceptedCorrections = listedIn(annotations?.[ACCEPT_CORRECTIONS]);
  const ranges = {
    pod: clusterNetwork?.pods?.cidrBlocks ?? [],
    service: clusterNetwork?.services?.cidrBlocks ?? [],
  };
  return {
    key: keyOf(cluster),
    name,
    apiPort,
    paused,
    orphans,
    skipsMachineCheck: skipsMachineCheck(cluster),
    ranges,
    acceptedCorrections,
  };
}

function specOf(cluster: Manifest): ClusterSpec {
  return cluster["spec"] ?? {};
}
