import type { Zones } from "../../azure/client/arm.ts";
import type { NetworkCheckpoint } from "../../azure/network/checkpoint.ts";
import type { Observation } from "../../azure/reconcile/observe-only.ts";
import type { ObjectKey } from "../../model/object.ts";

/** What an AzureCluster takes from the Cluster that refers to it. */
export interface Owner {
  /** Absent for a standalone AzureCluster. */
  key?: ObjectKey;
  name: string;
  apiPort: number;
  paused: boolean;
  /** The addresses that Kubernetes uses inside the cluster. */
  ranges?: { pod: string[]; service: string[] };
  /** The Cluster is annotated to leave its infrastructure in Azure. */
  orphans?: boolean;
  /** The Cluster is annotated observe-only. */
  observes?: boolean;
  /** The Cluster is annotated to allow deleting its network while machines use it. */
  skipsMachineCheck?: boolean;
  /** The corrections that the Cluster's annotation accepts. */
  acceptedCorrections?: string[];
}

/** An AzureCluster's checkpoint. This is a stored format: add fields, never change them. */
export interface ClusterCheckpoint extends NetworkCheckpoint {
  owner?: Owner | undefined;
  /** The Cluster whose machines Slipway has made in this network. */
  machinesOf?: string | undefined;
  observed?: Observation | undefined;
  /** The defaults that were not added to an adopted network, as the latest Event named them. */
  withheldDefaults?: string | undefined;
  zones?: Zones & { location: string };
}
