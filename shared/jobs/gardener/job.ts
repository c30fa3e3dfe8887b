import type { Job, ManagedKind } from "../../engine/pipeline.ts";
import { dropAbandonedClaims } from "../../azure/reconcile/ownership/claims.ts";
import { deletionPhases } from "../../azure/reconcile/deletion/phases.ts";
import { deletionPreview } from "../../azure/reconcile/deletion/preview.ts";
import { newLedger, refresh } from "../../azure/reconcile/ledger/ledger.ts";
import { reconcilePhases } from "../../azure/reconcile/phases.ts";
import type { NetworkServices } from "../../azure/reconcile/visit.ts";
import { gardenerClusterKind, infrastructureKind } from "./kind.ts";
import { claimLeftovers } from "./leftovers.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { previewInfrastructure } from "./preview.ts";
import { infrastructureSource } from "./source.ts";
import { reportInfrastructure } from "./status.ts";

const deletionSource = { ...infrastructureSource, claimLeftovers };

const infrastructureJob: Job<NetworkServices, InfrastructureCheckpoint> = {
  newCheckpoint: () => ({ network: newLedger() }),
  preview: previewInfrastructure,
  previewDeletion: deletionPreview(deletionSource),
  tidy: dropAbandonedClaims,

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

export const gardenerKinds: readonly ManagedKind<NetworkServices>[] = [
  { ...infrastructureKind, job: infrastructureJob },
  gardenerClusterKind,
];
