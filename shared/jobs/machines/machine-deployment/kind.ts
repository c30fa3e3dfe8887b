import { DELETION_POLICIES, DELETION_POLICY } from "../../../model/annotations.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { DEPLOYMENT_COLUMNS } from "../machine-set/columns.ts";
import { clusterReferences } from "../machine/ownership.ts";
import { onePhasePipeline } from "../machine/phase.ts";
import type { DeploymentCheckpoint } from "./checkpoint.ts";
import { deleteDeployment, reconcileDeployment } from "./phases.ts";
import { reportDeployment } from "./status.ts";

const common = { phase: "machine-sets", report: reportDeployment };

export const machineDeploymentKind = enrolledKind<DeploymentCheckpoint>(
  {
    ...storedKind("MachineDeployment"),
    columns: DEPLOYMENT_COLUMNS,
    annotations: { [DELETION_POLICY]: DELETION_POLICIES },
    references: clusterReferences,
  },
  {
    newCheckpoint: () => ({}),
    reconcile: onePhasePipeline({ ...common, name: "deployment", work: reconcileDeployment }),
    delete: onePhasePipeline({ ...common, name: "delete-deployment", work: deleteDeployment }),
  },
);
