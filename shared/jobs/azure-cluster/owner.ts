import type { ObjectReader } from "../../engine/pipeline.ts";
import { ACCEPT_CORRECTIONS } from "../../azure/network/corrections.ts";
import { isObserveOnly, isOrphaning, listedIn } from "../../model/annotations.ts";
import { keyOf, type Manifest, type ObjectKey } from "../../model/object.ts";
import { skipsMachineCheck } from "../../model/skip-machine-check.ts";
import { isCluster, isPaused, type ClusterManifest } from "../../model/cluster-api/cluster.ts";
import { STANDALONE } from "./annotations.ts";
import type { Owner } from "./checkpoint.ts";

export const DEFAULT_API_PORT = 6443;

export interface OwnerSearch {
  /** The Cluster found last time. It stays the owner while it refers to this AzureCluster. */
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

function refersTo(object: Manifest, { kind, metadata }: Manifest): object is ClusterManifest {
  const reference = isCluster(object) ? object.spec.infrastructureRef : undefined;
  return reference?.kind === kind && reference.name === metadata.name;
}

export function ownerFrom(cluster: ClusterManifest): Owner {
  const { clusterNetwork } = cluster.spec;
  const { name, annotations } = cluster.metadata;
  const ranges = {
    pod: clusterNetwork?.pods?.cidrBlocks ?? [],
    service: clusterNetwork?.services?.cidrBlocks ?? [],
  };
  return {
    key: keyOf(cluster),
    name,
    apiPort: clusterNetwork?.apiServerPort ?? DEFAULT_API_PORT,
    paused: isPaused(cluster),
    orphans: isOrphaning(cluster),
    observes: isObserveOnly(cluster),
    skipsMachineCheck: skipsMachineCheck(cluster),
    ranges,
    acceptedCorrections: listedIn(annotations?.[ACCEPT_CORRECTIONS]),
  };
}
