import type { NetworkMemory } from "../network/visit.ts";
import type { ObjectKey } from "../objects/object.ts";

/** What an AzureCluster takes from the Cluster that refers to it. */
export interface Owner {
  /** Absent for a standalone AzureCluster. */
  key?: ObjectKey;
  name: string;
  apiPort: number;
  paused: boolean;
  /** The Cluster is annotated to leave its infrastructure in Azure. */
  orphans?: boolean;
}

/** An AzureCluster's checkpoint. This is a stored format: add fields, never change them. */
export interface ClusterMemory extends NetworkMemory {
  owner?: Owner | undefined;
  zones?: { location: string; list: string[]; readAt: number };
}
