import type { Address } from "../client/client.ts";
import { currentCondition } from "../render/conditions.ts";
import { infrastructureOf } from "./standalone.ts";
import { Watch } from "./watch.ts";

/** Follows a Cluster, whose status repeats its AzureCluster's after a short delay. */
export class ClusterWatch extends Watch {
  /** Gives the watch of an AzureCluster, or nothing while there is no such object. */
  findNetwork: (address: Address) => Promise<Watch | undefined> = async () => undefined;
  private network: Watch | undefined;
  private hasCheckedNetwork = false;

  override get done(): boolean {
    return super.done && this.hasCheckedNetwork;
  }

  /** The AzureCluster's watch reports a network failure, so that it is reported only once. */
  override get stuck(): boolean {
    return super.stuck && (this.hasOwnFailure || (this.network?.done ?? true));
  }

  override async poll(): Promise<void> {
    await super.poll();
    // Until the Cluster has run again, its AzureCluster may be about to change.
    if (this.network || this.stale) return;
    this.hasCheckedNetwork = false;
    const address = infrastructureOf(this.object, this.address.namespace);
    this.network = address && (await this.findNetwork(address));
    this.hasCheckedNetwork = true;
    if (!this.network || this.hasOwnFailure) return;
    // The Cluster's copy of the network's condition may be older than the AzureCluster's.
    this.shouldRecheckFailure = true;
    this.recheckFailure();
  }

  private get hasOwnFailure(): boolean {
    const own = ["TopologyReconciled", "EtcdReady"].map((type) =>
      currentCondition(this.object, type),
    );
    return this.pause !== undefined || own.some((condition) => condition?.severity === "Error");
  }
}
