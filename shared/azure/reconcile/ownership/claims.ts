import { groupNameOf, sameId } from "../../client/resource-id.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { describeKey, keyOf } from "../../../model/object.ts";
import type { Claim, ClaimTarget, Holder } from "../../../store/claim-store.ts";
import type { Entry } from "../ledger/entry.ts";
import type { AzureContext, Scope } from "../scope.ts";
import { dropEntry, markClaimed, markReleased } from "../ledger/transitions.ts";

/** Claims a resource, and the parts about to be put in it. This comes before any write. */
export async function claimAsOwner(scope: Scope, entry: Entry, parts: string[]): Promise<void> {
  const { context, hooks } = scope;
  await hooks.beforeOwning?.(scope, entry);
  const known = new Set(entry.parts);
  if (entry.claimed === "owner" && parts.every((part) => known.has(part))) {
    return markClaimed(entry, "owner");
  }
  const all = [...new Set([...known, ...parts])];
  const claim = { ...ownerClaimOf(scope, entry), holder: holderOf(context), parts: all };
  const inherited = await acquire(context, claim);
  markClaimed(entry, "owner", [...new Set([...all, ...inherited])]);
}

/** Each joint owner has a claim of its own, so they do not compete. */
export function ownerClaimOf({ types }: Scope, { id, type, usedAs }: Entry): ClaimTarget {
  return types.get(type).jointlyOwned ? { id, usedAs } : { id };
}

/**
 * Whether this object is the one to delete a resource. A joint owner gives up its claim before it
 * looks for others, so of two that leave together, at least one finds that it is the last.
 */
export async function takeOnDeletion({ context, types }: Scope, entry: Entry): Promise<boolean> {
  const { claims } = context.services;
  const { uid } = context.object.metadata;
  const { id, usedAs } = entry;
  if (!types.get(entry.type).jointlyOwned) return (await claims.get({ id }))?.holder.uid === uid;
  if (entry.claimed !== "owner") return false;
  await claims.release({ id, usedAs }, uid);
  return !(await claims.othersInGroup(id, uid)).some((other) => sameId(other.id, id));
}

/** Records that a resource is in use, so that a cluster that owns it will not delete it. */
export async function claimAsUser({ context, types }: Scope, entry: Entry): Promise<void> {
  const { claims } = context.services;
  const holder = holderOf(context);
  if (entry.claimed !== "user") {
    await claims.release({ id: entry.id }, holder.uid);
    markReleased(entry);
    const owner = types.get(entry.type).shareable ? undefined : await claims.get({ id: entry.id });
    if (owner) throw conflictWith(owner);
    await acquire(context, { id: entry.id, usedAs: entry.usedAs, holder, parts: [] });
  }
  markClaimed(entry, "user");
}

/** Throws if another object is deleting this resource group. */
export async function refuseIfGroupDeleting(context: AzureContext, { id }: Entry): Promise<void> {
  const claim = await context.services.claims.get({ id });
  if (claim?.deleting && claim.holder.uid !== context.object.metadata.uid)
    throw conflictWith(claim);
}

/** Gives up both kinds of claim, since a crash may have left either one unrecorded. */
export async function release(
  { context, ledger }: Pick<Scope, "context" | "ledger">,
  entry: Entry,
): Promise<void> {
  const { id, usedAs } = entry;
  const { claims } = context.services;
  const { uid } = context.object.metadata;
  await Promise.all([claims.release({ id }, uid), claims.release({ id, usedAs }, uid)]);
  dropEntry(ledger, entry);
}

export function holderOf({ object }: AzureContext): Holder {
  return { key: keyOf(object), uid: object.metadata.uid };
}

async function acquire({ services }: AzureContext, claim: Claim): Promise<string[]> {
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
