import { Blocked } from "../../../engine/blocked.ts";
import { claimAsOwner } from "./claims.ts";
import { entriesOf } from "../ledger/ledger.ts";
import { confirmOwned } from "../ledger/transitions.ts";
import { read } from "../read.ts";
import type { Scope } from "../scope.ts";

/**
 * Claims what was handed over and no phase has reached yet, since only what is claimed can be
 * removed. It only reads Azure. The entries must have been saved.
 */
export async function claimHandedOver(scope: Scope): Promise<void> {
  const { context, ledger, types } = scope;
  for (const entry of entriesOf(ledger)) {
    if (!entry.handedOver || (entry.claimed === "owner" && entry.made)) continue;
    const actual = await read(scope, entry);
    if (!actual) continue;
    try {
      await claimAsOwner(scope, entry, []);
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      // The group comes first, so another object that holds it keeps everything in it.
      const message = `${types.describe(entry)} and the rest of the state are not taken over: ${error.message}`;
      context.record({ type: "Warning", reason: error.reason, message });
      return;
    }
    confirmOwned(entry, types.get(entry.type), actual);
    context.record({ type: "Normal", reason: "Adopted", message: types.describe(entry) });
  }
}
