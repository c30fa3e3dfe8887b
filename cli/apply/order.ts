import type { Address } from "../client/client.ts";

/** What others depend on goes first, so that no object starts by missing something. */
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
