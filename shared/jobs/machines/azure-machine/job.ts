import { deletionPhases } from "../../../azure/reconcile/deletion/phases.ts";
import { deletionPreview } from "../../../azure/reconcile/deletion/preview.ts";
import { refresh } from "../../../azure/reconcile/ledger/follow-plan.ts";
import { entriesOf, newLedger } from "../../../azure/reconcile/ledger/ledger.ts";
import { hasWorkIn } from "../../../azure/reconcile/has-work.ts";
import { reconcilePhases } from "../../../azure/reconcile/phases.ts";
import type { AzureContext } from "../../../azure/reconcile/scope.ts";
import { isSettled } from "../../../azure/reconcile/status/resource-conditions.ts";
import type { Job } from "../../../engine/pipeline.ts";
import { requireMemberReleased } from "../control-plane/member-hold.ts";
import type { MachineServices } from "../enrolled-kind.ts";
import type { MachineCheckpoint } from "./checkpoint.ts";
import { azureMachineSource } from "./source.ts";
import { reportAzureMachine } from "./status.ts";

export const azureMachineJob: Job<MachineServices, MachineCheckpoint> = {
  newCheckpoint: () => ({ ledger: newLedger() }),
  warming: { hasWork: hasWorkIn(azureMachineSource) },
  previewDeletion: deletionPreview(azureMachineSource),
  async cleanUpStore({ ledger }: Partial<MachineCheckpoint>, { claims }) {
    for (const group of ledger?.groups ?? []) await claims.dropAbandoned(group);
  },

  // virtual-machine → update-status
  reconcile: {
    name: "azure-machine",
    phases: reconcilePhases(azureMachineSource),
    refresh: ({ ledger }) => refresh(ledger),
    skipsResync: isIdle,
    report: reportAzureMachine,
  },

  delete: {
    name: "delete-azure-machine",
    phases: deletionPhases({ ...azureMachineSource, permit: permitDeletion }),
    refresh: ({ ledger }) => refresh(ledger),
    report: reportAzureMachine,
  },
};

async function permitDeletion(context: AzureContext<MachineCheckpoint>): Promise<void> {
  await azureMachineSource.permit(context);
  if (azureMachineSource.orphans(context)) return;
  await requireMemberReleased(context.objects, context.object);
}

/** From here on, Azure's events and the Cluster's listing of its VMs tell when to look again. */
function isIdle({ ledger }: MachineCheckpoint): boolean {
  return (
    ledger.current &&
    !ledger.failure &&
    entriesOf(ledger).every((entry) => isSettled(entry) && entry.checked)
  );
}
