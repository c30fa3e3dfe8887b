import { Blocked } from "../../../engine/blocked.ts";
import { claimAsOwner } from "./claims.ts";
import { describeEntry, entriesOf } from "../ledger/ledger.ts";
import { recognise } from "../operations.ts";
import { read } from "../read.ts";
import type { Visit } from "../visit.ts";

/**
 * Claims what was handed over and no phase has reached yet, since only what is claimed can be
 * removed. It only reads Azure. The entries must have been saved.
 */
export async function claimHandedOver(visit: Visit): Promise<void> {
  const { context, ledger } = visit;
  for (const entry of entriesOf(ledger)) {
    if (!entry.handedOver || (entry.claimed === "owner" && entry.made)) continue;
    const actual = await read(visit, entry);
    if (!actual) continue;
    try {
      await claimAsOwner(context, entry, []);
    } catch (error) {
      if (!(error instanceof Blocked)) throw error;
      // The group comes first, so a network that another object has is left to it whole.
      const message = `${describeEntry(entry)} and the rest of the state are not taken over: ${error.message}`;
      context.record({ type: "Warning", reason: error.reason, message });
      return;
    }
    recognise(entry, actual);
    context.record({ type: "Normal", reason: "Adopted", message: describeEntry(entry) });
  }
}
