import type { Job } from "../../engine/pipeline.ts";
import { dropAbandonedClaims } from "../../azure/network/network.ts";
import { deletionPhases } from "../../azure/reconcile/deletion/phases.ts";
import { deletionPreview } from "../../azure/reconcile/deletion/preview.ts";
import { newLedger } from "../../azure/reconcile/ledger/ledger.ts";
import { refresh } from "../../azure/reconcile/ledger/follow-plan.ts";
import { hasWorkIn } from "../../azure/reconcile/has-work.ts";
import { reconcilePhases } from "../../azure/reconcile/phases.ts";
import type { AzureServices } from "../../azure/reconcile/scope.ts";
import type { ClusterCheckpoint } from "./checkpoint.ts";
import { claimLeftovers, findVolumes } from "./leftovers/find.ts";
import { adviseAzureCluster, previewAzureCluster } from "./preview.ts";
import { azureClusterSource, permit } from "./source.ts";
import { reportAzureCluster } from "./status.ts";

const deletionSource = { ...azureClusterSource, claimLeftovers, findKept: findVolumes };

export const azureClusterJob: Job<AzureServices, ClusterCheckpoint> = {
  newCheckpoint: () => ({ network: newLedger() }),
  warming: { hasWork: hasWorkIn(azureClusterSource) },
  preview: previewAzureCluster,
  previewDeletion(context, first) {
    const source = {
      ...deletionSource,
      permit: (each: typeof context) => permit(each, first?.uids),
    };
    return deletionPreview(source)(context, first);
  },
  advise: adviseAzureCluster,
  cleanUpStore: dropAbandonedClaims,

  // resource-group → vnet → security-groups → route-tables → public-ips → nat-gateways
  //   → subnets → vnet-peerings → load-balancers → private-dns → private-endpoints → bastion
  //   → update-status
  reconcile: {
    name: "network",
    phases: reconcilePhases(azureClusterSource),
    refresh: ({ network }) => refresh(network),
    report: reportAzureCluster,
  },

  // resource-group, to see whether it can go in one call, then the others in reverse
  delete: {
    name: "delete-network",
    phases: deletionPhases(deletionSource),
    refresh: ({ network }) => refresh(network),
    report: reportAzureCluster,
  },
};
