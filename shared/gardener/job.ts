import type { Job, ManagedKind } from "../engine/pipeline.ts";
import { dropAbandonedClaims } from "../network/claims.ts";
import { deletionPhases } from "../network/deletion-phases.ts";
import { deletionPreview } from "../network/deletion-preview.ts";
import { newLedger, refresh } from "../network/ledger.ts";
import { reconcilePhases } from "../network/phases.ts";
import type { NetworkServices } from "../network/visit.ts";
import { gardenerClusterKind, infrastructureKind } from "./kind.ts";
import { claimLeftovers } from "./leftovers.ts";
import type { InfrastructureMemory } from "./memory.ts";
import { previewInfrastructure } from "./preview.ts";
import { infrastructureSource } from "./source.ts";
import { reportInfrastructure } from "./status.ts";

const deletionSource = { ...infrastructureSource, claimLeftovers };

const infrastructureJob: Job<NetworkServices, InfrastructureMemory> = {
  newMemory: () => ({ network: newLedger() }),
  preview: previewInfrastructure,
  previewDeletion: deletionPreview(deletionSource),
  tidy: dropAbandonedClaims,

  // resource-group → vnet → security-groups → route-tables → public-ips → nat-gateways
  //   → subnets → load-balancers, of which it has none → update-status
  reconcile: {
    name: "network",
    phases: reconcilePhases(infrastructureSource),
    refresh(memory) {
      refresh(memory.network);
      memory.restoredFrom = undefined;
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
