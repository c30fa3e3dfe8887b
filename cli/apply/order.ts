import { fieldAt } from "../../shared/model/json/json-values.ts";
import type { Manifest } from "../../shared/model/object.ts";
import type { Address } from "../client/client.ts";
import { TOPOLOGY_OWNED } from "../../shared/model/cluster-api/labels.ts";

/** Dependencies go first, so that no object's first run fails on a missing reference. */
const WRITE_ORDER = [
  /^Namespace$/,
  /^Secret$/,
  /^AzureClusterIdentity$/,
  /^WorkloadCluster$/,
  /Template$/,
  /^ClusterClass$/,
  /^Cluster$/,
];

export function writeRank({ kind: { kind } }: Address): number {
  const index = WRITE_ORDER.findIndex((pattern) => pattern.test(kind));
  return index < 0 ? WRITE_ORDER.length : index;
}

/** Objects for a topology to adopt go just before Clusters, which would otherwise make more. */
export function draftRank({ address, manifest }: { address: Address; manifest: Manifest }): number {
  const rank = writeRank(address);
  return rank === WRITE_ORDER.length && isTopologyOwned(manifest) ? rank - 1.5 : rank;
}

export function isTopologyOwned(manifest: Manifest): boolean {
  return fieldAt(manifest, ["metadata", "labels", TOPOLOGY_OWNED]) !== undefined;
}
