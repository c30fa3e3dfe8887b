import {
  approvalFor,
  haveSameRights,
  isApproved,
  setsIdentity,
} from "../../shared/jobs/machines/azure-machine/approval.ts";
import { APPROVED, isImported } from "../../shared/model/annotations.ts";
import { keyOf } from "../../shared/model/object.ts";
import type { Api } from "./api.ts";
import type { Originals } from "./originals.ts";

/**
 * Slipway approves the VM identities that an admin writes, but only while machines are on. Copies
 * are usually stored before that, and the next new Machine would then be refused its identity.
 */
export async function approveIdentities(slipway: Api, { stored }: Originals): Promise<void> {
  for (const original of stored.filter(setsIdentity)) {
    const copy = await slipway.find(keyOf(original));
    // Only what the source has is approved, and not what someone has written in Slipway.
    if (!copy || !isImported(copy) || !haveSameRights(copy, original) || isApproved(copy)) continue;
    await slipway.patch(copy, { metadata: { annotations: { [APPROVED]: approvalFor(copy) } } });
  }
}
