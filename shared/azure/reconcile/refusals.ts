import { groupNameOf } from "../client/resource-id.ts";
import { Blocked } from "../../engine/blocked.ts";
import { describeDifferences, type Difference } from "./diff/difference.ts";
import type { Entry, Ledger } from "./ledger/ledger.ts";
import type { PlannedResource } from "./plan.ts";
import { resourceGroup } from "../types/resource-group.ts";

export function notOurs(
  { ownerTag }: Ledger,
  { type, external }: PlannedResource,
  lacks: Difference[],
): Blocked {
  const advice = external
    ? "add that to it, or take it out of the spec"
    : type.child && !type.child.hasTags
      ? "correct it, or delete it so that Slipway makes its own"
      : `tag it ${ownerTag?.name}=${ownerTag?.value} to hand it over`;
  return new Blocked(
    "NotOwned",
    `it is not this cluster's, and differs from what the cluster needs (${describeDifferences(lacks)}); ${advice}`,
  );
}

export function missing({ id, type }: Entry): Blocked {
  const place =
    type === resourceGroup.name ? "the subscription" : `resource group ${groupNameOf(id)}`;
  const message = `it does not exist in ${place}, and is not Slipway's to make; create it, or correct the spec`;
  return new Blocked("NotFound", message, { retries: true });
}
