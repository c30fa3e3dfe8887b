import { kinds } from "../../shared/kinds.ts";
import { findKind } from "../../shared/model/kind.ts";
import { labelOf } from "../apply/drafts.ts";
import { writeRank } from "../apply/order.ts";
import type { Address, Client, Found } from "../client/client.ts";
import { topologyObjectFinder } from "../cluster/topology-objects.ts";

export interface Target extends Found {
  /** What the server deletes with it, unless another owner is staying. */
  owned: Found[];
}

/** Reads every object before any is deleted, while the owned objects' uids can still be found. */
export async function readTargets(
  client: Client,
  addresses: Address[],
): Promise<{ targets: Target[]; missing: Address[] }> {
  const distinct = [...new Map(addresses.map((address) => [labelOf(address), address])).values()];
  // Objects are deleted before their dependencies: the reverse of apply's order.
  const ordered = distinct.toSorted((a, b) => writeRank(b) - writeRank(a));
  const found = await findAll(client, ordered);
  const findTopologyObjects = topologyObjectFinder(client);
  const targets = await Promise.all(
    found.map(async (one) => {
      const owned = [
        ...(await findAll(client, ownedBy(one))),
        ...(await findTopologyObjects(one.object)),
      ];
      const byLabel = new Map(owned.map((each) => [labelOf(each.address), each]));
      return { ...one, owned: [...byLabel.values()] };
    }),
  );
  const missing = distinct.filter((address) => !found.some((one) => one.address === address));
  return { targets, missing };
}

async function findAll(client: Client, addresses: Address[]): Promise<Found[]> {
  const results = addresses.map(async (address) => {
    const object = await client.find(address);
    return object ? [{ address, object }] : [];
  });
  return (await Promise.all(results)).flat();
}

function ownedBy({ address, object }: Found): Address[] {
  return (address.kind.references?.(object) ?? []).flatMap(({ target, owns }) => {
    const kind = owns ? findKind(kinds, target) : undefined;
    return kind ? [{ kind, namespace: target.namespace, name: target.name }] : [];
  });
}
