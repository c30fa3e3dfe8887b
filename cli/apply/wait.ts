import { kinds } from "../../shared/kinds.ts";
import { findKind } from "../../shared/model/kind.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import type { Address, Client } from "../client/client.ts";
import { isNotFound } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { clustersUsing } from "./class-users.ts";
import { ClusterWatch } from "./cluster-watch.ts";
import { labelOf } from "./drafts.ts";
import { follow, type WaitOptions } from "./follow.ts";
import type { ObserverClient } from "./observer.ts";
import type { Applied } from "./store.ts";
import { beingDeleted, Watch } from "./watch.ts";

/** Resolves with the objects that Slipway reconciles, once it has done its part for all. */
export async function waitUntilReady(
  client: ObserverClient & Pick<Client, "list">,
  written: Applied[],
  options: WaitOptions,
): Promise<StoredObject[]> {
  const applied = [...written, ...(await clustersUsing(client, written))];
  const leaving = applied.filter(({ object }) => object.metadata.deletionTimestamp);
  if (leaving.length > 0) {
    throw new CliError(leaving.map(({ address }) => beingDeleted(address)).join("; "));
  }

  const watches: Watch[] = [];
  const inputsChanged = applied.some((one) => !isReconciled(one) && one.outcome !== "unchanged");
  const lastChange = applied.findLastIndex(({ outcome }) => outcome !== "unchanged");

  const findNetwork = async (address: Address, cluster: Applied): Promise<Watch | undefined> => {
    const label = labelOf(address);
    const known = (): Watch | undefined => watches.find((one) => labelOf(one.address) === label);
    if (known()) return known();
    try {
      const object = await client.get(address);
      const isNew =
        cluster.outcome === "created" &&
        object.metadata.ownerReferences?.some(({ uid }) => uid === cluster.object.metadata.uid);
      const doubts = { stale: !isNew, mayBeFixed: !isNew && lastChange >= 0 };
      // Another Cluster may have come upon the same one meanwhile.
      if (!known()) watches.push(new Watch(client, address, object, doubts));
    } catch (error) {
      if (!isNotFound(error)) throw error;
    }
    return known();
  };

  for (const [index, one] of applied.entries()) {
    if (!isReconciled(one)) continue;
    const { address, object, outcome } = one;
    // Asking for a fresh verdict would throw away a final one.
    const stale = outcome !== "created" && !address.kind.restart;
    if (address.kind.kind !== "Cluster") {
      // A new object is written after all that it uses, so its first run already sees them.
      const mayBeFixed = stale && (inputsChanged || outcome === "configured");
      watches.push(new Watch(client, address, object, { stale, mayBeFixed }));
      continue;
    }
    // A Cluster is the exception: it is written before the objects that it refers to.
    const mayBeFixed = stale ? lastChange >= 0 : lastChange > index;
    const watch = new ClusterWatch(client, address, object, { stale, mayBeFixed });
    watch.findNetwork = (network) => findNetwork(network, one);
    watches.push(watch);
  }
  if (watches.length > 0) await follow(watches, options);
  // A Cluster's result sums up its network's, so it comes after.
  const rank = (watch: Watch): number => Number(watch instanceof ClusterWatch);
  return watches.toSorted((a, b) => rank(a) - rank(b)).map(({ object }) => object);
}

function isReconciled({ address: { kind } }: Applied): boolean {
  return findKind(kinds, kind)?.job !== undefined;
}
