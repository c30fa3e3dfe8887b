import type { Job, ManagedKind } from "../../engine/pipeline.ts";
import { dropAbandonedClaims } from "../../azure/network/network.ts";
import { deletionPhases } from "../../azure/reconcile/deletion/phases.ts";
import { deletionPreview } from "../../azure/reconcile/deletion/preview.ts";
import { newLedger } from "../../azure/reconcile/ledger/ledger.ts";
import { refresh } from "../../azure/reconcile/ledger/follow-plan.ts";
import { hasWorkIn } from "../../azure/reconcile/has-work.ts";
import { reconcilePhases } from "../../azure/reconcile/phases.ts";
import type { AzureServices } from "../../azure/reconcile/scope.ts";
import { gardenerClusterKind, infrastructureKind } from "./kind.ts";
import { claimLeftovers } from "./leftovers.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { previewInfrastructure } from "./preview.ts";
import { infrastructureSource } from "./source.ts";
import { reportInfrastructure } from "./status.ts";

const deletionSource = { ...infrastructureSource, claimLeftovers };

const infrastructureJob: Job<AzureServices, InfrastructureCheckpoint> = {
  newCheckpoint: () => ({ network: newLedger() }),
  warming: { hasWork: hasWorkIn(infrastructureSource) },
  preview: previewInfrastructure,
  previewDeletion: deletionPreview(deletionSource),
  cleanUpStore: dropAbandonedClaims,

  // resource-group → vnet → security-groups → route-tables → public-ips → nat-gateways
  //   → subnets → load-balancers, of which it has none → update-status
  reconcile: {
    name: "network",
    phases: reconcilePhases(infrastructureSource),
    refresh(checkpoint) {
      refresh(checkpoint.network);
      checkpoint.restoredFrom = undefined;
    },
    report: reportInfrastructure,
  },

  // resource-group, to see whether it can go in one call, then the others in reverse
  delete: {
    name: "delete-network",
    phases: deletionPhases(deletionSource),
    refresh: ({ network }) => refresh(network),
    report: reportInfrastructure,
  },
};

export const gardenerKinds: readonly ManagedKind<AzureServices>[] = [
  { ...infrastructureKind, job: infrastructureJob },
  gardenerClusterKind,
];
