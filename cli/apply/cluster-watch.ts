import type { Address } from "../client/client.ts";
import { currentCondition } from "../render/conditions.ts";
import { infrastructureOf } from "./standalone.ts";
import { Watch } from "./watch.ts";

/** Follows a Cluster, whose status repeats, a little later, what its network's says. */
export class ClusterWatch extends Watch {
  /** Gives the watch of an AzureCluster, or nothing while there is no such object. */
  findNetwork: (address: Address) => Promise<Watch | undefined> = async () => undefined;
  private network: Watch | undefined;
  private hasLooked = false;

  override get done(): boolean {
    return super.done && this.hasLooked;
  }

  /** A network's failure is for the network's own watch to judge, and to tell once. */
  override get stuck(): boolean {
    return super.stuck && (this.hasOwnFailure || (this.network?.done ?? true));
  }

  override async poll(): Promise<void> {
    await super.poll();
    // Until the Cluster has run again, its AzureCluster may be about to change.
    if (this.network || this.stale) return;
    this.hasLooked = false;
    const address = infrastructureOf(this.object, this.address.namespace);
    this.network = address && (await this.findNetwork(address));
    this.hasLooked = true;
    if (!this.network || this.hasOwnFailure) return;
    // What the Cluster says of its network may be older than what the network says.
    this.doubtFailure = true;
    this.doubt();
  }

  private get hasOwnFailure(): boolean {
    const own = ["TopologyReconciled", "EtcdReady"].map((type) =>
      currentCondition(this.object, type),
    );
    return this.pause !== undefined || own.some((condition) => condition?.severity === "Error");
  }
}
