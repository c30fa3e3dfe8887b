import { deletionPhases, type DeletionSource } from "../../../azure/reconcile/deletion/phases.ts";
import { deletionPreview } from "../../../azure/reconcile/deletion/preview.ts";
import { refresh } from "../../../azure/reconcile/ledger/follow-plan.ts";
import { newLedger } from "../../../azure/reconcile/ledger/ledger.ts";
import { hasWorkIn } from "../../../azure/reconcile/has-work.ts";
import { reconcilePhases } from "../../../azure/reconcile/phases.ts";
import type { Job } from "../../../engine/pipeline.ts";
import { withClusterContents } from "../preview/deletion.ts";
import type { AksCheckpoint, AksContext, AksServices } from "./checkpoint.ts";
import { permitDeletion } from "./deletion-gate.ts";
import { aksSource } from "./source.ts";
import { reportControlPlane } from "./status.ts";
import { observeUnmadePools } from "./unmade-pools.ts";

function deletionSource(deletedFirst?: string[]): DeletionSource<AksCheckpoint> {
  return { ...aksSource, permit: (context) => permitDeletion(context as AksContext, deletedFirst) };
}

/** Makes a whole AKS cluster: its resource group and network, the managed cluster, and its pools. */
export const controlPlaneJob: Job<AksServices, AksCheckpoint> = {
  newCheckpoint: () => ({ azure: newLedger() }),
  warming: { hasWork: hasWorkIn(aksSource) },
  async previewDeletion(context, first) {
    const preview = await deletionPreview(deletionSource(first?.uids))(context, first);
    return withClusterContents(context, preview);
  },
  async cleanUpStore({ azure }: Partial<AksCheckpoint>, { claims }) {
    for (const group of azure?.groups ?? []) await claims.dropAbandoned(group);
  },

  // resource-group → (vnet → subnets) → managed-cluster → agent-pools → update-status
  reconcile: {
    name: "aks",
    phases: reconcilePhases(aksSource),
    refresh: ({ azure }, cause) => refresh(azure, cause),
    observe: observeUnmadePools,
    report: reportControlPlane,
  },

  // resource-group, to see whether it can go in one call, then the others in reverse
  delete: {
    name: "delete-aks",
    phases: deletionPhases(deletionSource()),
    refresh: ({ azure }) => refresh(azure),
    report: reportControlPlane,
  },
};
