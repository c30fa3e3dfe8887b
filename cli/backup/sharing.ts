import type { Claim } from "../../shared/store/claim-store.ts";

/**
 * Whether another's claim touches a cluster's own: one of the two owns a resource, and the other
 * uses it or has something inside it. Only claims keep the owner from deleting it under the other.
 */
export function isShared(own: Claim[], other: Claim): boolean {
  // A machine lies in its network's group, whose claims say the same.
  if (other.holder.key.kind === "AzureMachine") return false;
  return own.some((claim) => holds(claim, other) || holds(other, claim));
}

function holds(owner: Claim, { id }: Claim): boolean {
  return owner.usedAs === undefined && `${id}/`.startsWith(`${owner.id}/`);
}
