import { nameOf } from "../../../azure/client/resource-id.ts";
import type { Entry } from "../../../azure/reconcile/ledger/entry.ts";
import { confirmOwned, recheck } from "../../../azure/reconcile/ledger/transitions.ts";
import { isOurs } from "../../../azure/reconcile/ownership/identify.ts";
import { read } from "../../../azure/reconcile/read.ts";
import type { Scope } from "../../../azure/reconcile/scope.ts";
import { disk } from "../../../azure/types/disk.ts";
import { virtualMachine } from "../../../azure/types/virtual-machine.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { VM_DELETED } from "./advice.ts";
import { entriesOfType } from "./checkpoint.ts";

/** Records the disks that a VM has brought with it, while their being on that VM shows whose they are. */
export async function confirmDisks(scope: Scope, { type }: Entry): Promise<void> {
  if (type !== virtualMachine.name) return;
  for (const entry of entriesOfType(scope.ledger, disk)) {
    const actual = entry.claimed === "owner" && !entry.made && (await read(scope, entry));
    if (actual && isOurs(scope, entry, actual)) confirmOwned(entry, disk, actual);
  }
}

/** A disk of ours without its VM shows that the VM has existed, even if a crash kept us from seeing it. */
export async function requireNoDisks(scope: Scope, { type }: Entry): Promise<void> {
  if (type !== virtualMachine.name) return;
  for (const entry of entriesOfType(scope.ledger, disk)) {
    const actual = await read(scope, entry);
    if (!actual) continue;
    if (isOurs(scope, entry, actual)) {
      throw new Blocked(
        VM_DELETED,
        `it has been deleted in Azure, leaving disk ${nameOf(entry.id)}, and is never made again`,
      );
    }
    recheck(entry);
    throw new Blocked("Waiting", `someone else has just made disk ${nameOf(entry.id)}`, {
      severity: "Info",
      retries: true,
    });
  }
}
