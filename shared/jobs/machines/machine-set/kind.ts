import { DELETION_POLICIES, DELETION_POLICY } from "../../../model/annotations.ts";
import { isName } from "../../../model/admission/metadata.ts";
import { isEnrolled } from "../../../model/cluster-api/enrolment.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import type { Column, Reference } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import { enrolledKind } from "../enrolled-kind.ts";
import { CAUSE_COLUMNS, conditionColumn, fieldColumn, wide } from "../machine/columns.ts";
import { clusterReferences } from "../machine/ownership.ts";
import { onePhasePipeline } from "../machine/phase.ts";
import type { SetCheckpoint } from "./checkpoint.ts";
import { machineSetVersioning, readMachineSet } from "./model.ts";
import { deleteSet, reconcileSet } from "./phases.ts";
import { reportSet } from "./status.ts";

export const COUNT_COLUMNS: readonly Column<unknown>[] = [
  fieldColumn("Cluster", "spec.clusterName"),
  fieldColumn("Desired", "spec.replicas"),
  fieldColumn("Current", "status.replicas"),
  fieldColumn("Ready", "status.readyReplicas"),
  fieldColumn("Available", "status.availableReplicas"),
  fieldColumn("Up-to-date", "status.upToDateReplicas", "status.updatedReplicas"),
  wide(conditionColumn("Paused")),
];

export const VERSION_COLUMN = fieldColumn("Version", "spec.template.spec.version");

const common = { phase: "set-machines", report: reportSet };

export const machineSetKind = enrolledKind<SetCheckpoint>(
  {
    ...storedKind("MachineSet"),
    versioning: machineSetVersioning,
    columns: [...COUNT_COLUMNS, VERSION_COLUMN, ...CAUSE_COLUMNS],
    annotations: { [DELETION_POLICY]: DELETION_POLICIES },
    reservedStatus: ["creationDisabled"],
    references: (set) => [...clusterReferences(set), ...templateReferences(set)],
  },
  {
    newCheckpoint: () => ({ pending: [] }),
    reconcile: onePhasePipeline({ ...common, name: "machine-set", work: reconcileSet }),
    delete: onePhasePipeline({ ...common, name: "delete-machine-set", work: deleteSet }),
  },
);

/** A set that is held up by a missing or faulty template goes on when that is applied. */
function templateReferences(set: Manifest): Reference[] {
  if (!isEnrolled(set)) return [];
  const { infrastructure, bootstrapConfig } = readMachineSet(set).template;
  return [infrastructure, bootstrapConfig].flatMap((target) =>
    target && isName(target.name) ? { target, watches: true } : [],
  );
}
