import { groupNameOf } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { describeKey, keyOf } from "../../../model/object.ts";
import type { Claim, Holder } from "../../../store/claim-store.ts";
import { announce } from "./announce.ts";
import type { Entry } from "../ledger/ledger.ts";
import { typeNamed } from "../../types/index.ts";
import type { NetworkContext, NetworkCheckpoint, NetworkServices } from "../visit.ts";

/** Claims a resource, and the parts about to be put in it. This comes before any write. */
export async function claimAsOwner(
  context: NetworkContext,
  entry: Entry,
  parts: string[],
): Promise<void> {
  await announce(context, entry);
  const known = new Set(entry.parts);
  if (entry.claimed !== "owner" || parts.some((part) => !known.has(part))) {
    const all = [...new Set([...known, ...parts])];
    const inherited = await acquire(context, {
      id: entry.id,
      holder: holderOf(context),
      parts: all,
    });
    entry.parts = [...new Set([...all, ...inherited])];
  }
  entry.claimed = "owner";
  entry.standing = "ours";
}

/** Records that a resource is in use, so that a cluster that owns it will not delete it. */
export async function claimAsUser(context: NetworkContext, entry: Entry): Promise<void> {
  const { claims } = context.services;
  const holder = holderOf(context);
  if (entry.claimed !== "user") {
    await claims.release({ id: entry.id }, holder.uid);
    const disowned = { claimed: undefined, made: false, unanswered: undefined, drift: undefined };
    Object.assign(entry, { ...disowned, change: undefined, parts: [] });
    const owner = typeNamed(entry.type).shareable ? undefined : await claims.get({ id: entry.id });
    if (owner) throw conflictWith(owner);
    await acquire(context, { id: entry.id, usedAs: entry.usedAs, holder, parts: [] });
  }
  entry.claimed = "user";
  entry.standing = "foreign";
}

/** Names the object that is deleting this group, if another is. */
export async function refuseIfClosing(context: NetworkContext, { id }: Entry): Promise<void> {
  const claim = await context.services.claims.get({ id });
  if (claim?.deleting && claim.holder.uid !== context.object.metadata.uid)
    throw conflictWith(claim);
}

/** Gives up both kinds of claim, since a crash may have left either one unrecorded. */
export async function release(context: NetworkContext, { id, usedAs }: Entry): Promise<void> {
  const { claims } = context.services;
  const { uid } = context.object.metadata;
  await Promise.all([claims.release({ id }, uid), claims.release({ id, usedAs }, uid)]);
  delete context.checkpoint.network.entries[id.toLowerCase()];
}

/** Claims outlive an object whose finalizer was removed by hand, or if a frozen worker woke late. */
export async function dropAbandonedClaims(
  { network }: Partial<NetworkCheckpoint>,
  { claims }: NetworkServices,
): Promise<void> {
  for (const group of network?.groups ?? []) await claims.dropAbandoned(group);
}

export function holderOf({ object }: NetworkContext): Holder {
  return { key: keyOf(object), uid: object.metadata.uid };
}

async function acquire({ services }: NetworkContext, claim: Claim): Promise<string[]> {
  const result = await services.claims.acquire(claim);
  if (!result.granted) throw conflictWith(result.rival);
  return result.inherited;
}

function conflictWith({ id, holder, deleting }: Claim): Blocked {
  const rival = describeKey(holder.key);
  if (deleting) {
    const message = `${rival} is deleting resource group ${groupNameOf(id)}`;
    return new Blocked("ResourceGroupBeingDeleted", message, { severity: "Warning" });
  }
  const message = `it is claimed by ${rival}; name another resource, or delete one of the two objects`;
  return new Blocked("ClaimedByAnother", message, { retries: true });
}
