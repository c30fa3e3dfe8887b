import { kinds } from "../../shared/kinds.ts";
import { findKind } from "../../shared/model/kind.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import { writeRank } from "../apply/order.ts";
import type { Address, Client } from "../client/client.ts";
import { madeFinder } from "../cluster/made.ts";

export interface Found {
  address: Address;
  object: StoredObject;
}

export interface Target extends Found {
  /** What the server deletes with it, unless another owner is staying. */
  owned: Found[];
}

/** Reads everything before any is deleted: afterwards an owned object's uid may be past finding. */
export async function survey(
  client: Client,
  addresses: Address[],
): Promise<{ targets: Target[]; missing: Address[] }> {
  const distinct = [...new Map(addresses.map((address) => [labelOf(address), address])).values()];
  // Users go before what they use, the reverse of how they are applied.
  const found = await findAll(
    client,
    distinct.toSorted((a, b) => writeRank(b) - writeRank(a)),
  );
  const madeBy = madeFinder(client);
  const targets = await Promise.all(
    found.map(async (one) => {
      const owned = [...(await findAll(client, ownedBy(one))), ...(await madeBy(one.object))];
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
