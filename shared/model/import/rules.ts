import type { Cluster } from "../cluster-api/cluster.ts";
import type { Manifest, StoredObject } from "../object.ts";

/** A Cluster as a management cluster holds it. */
export interface SourceCluster {
  cluster: Cluster;
  /**
   * All that belongs to it or that it uses, with statuses: the Cluster, its class, its identity,
   * its Secrets, and the objects of Azure Service Operator.
   */
  objects: readonly StoredObject[];
}

/** What one area, such as machines or AKS, knows about bringing its kinds over. All of it is pure. */
export interface ImportRules {
  /**
   * Sees the copy of every object, and returns those of other areas as they are. Undefined leaves
   * the object behind. The copy comes with no status; one that is returned is stored too.
   */
  copy?(copy: Manifest, original: StoredObject, source: SourceCluster): Manifest | undefined;
  /** Why Slipway cannot run the cluster. Each is a sentence that names its object. */
  obstacles?(source: SourceCluster): string[];
  /** What the source has not finished, such as a roll. It holds back a take-over, and no import. */
  unsettled?(source: SourceCluster): string[];
  /** What will be different in Slipway, and the user should know. */
  notes?(source: SourceCluster): string[];
}
