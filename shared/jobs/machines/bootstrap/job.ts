import { updatedConditions, type ConditionUpdate } from "../../../engine/conditions.ts";
import type { Job, Pipeline, Report, ReportInput } from "../../../engine/pipeline.ts";
import type { ClusterServices } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import { HOLD_REASONS } from "../../../model/cluster-api/enrolment.ts";
import type { StoredObject } from "../../../model/object.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { BOOTSTRAP_DATA, deleteData, makeData } from "./phases.ts";

const common: Pick<Pipeline<ClusterServices, Checkpoint>, "refresh" | "report"> = {
  refresh(checkpoint) {
    checkpoint.isCurrent = false;
  },
  report,
};

// bootstrap-data → update-status, which schedules the token's renewal
export const bootstrapJob: Job<ClusterServices, Checkpoint> = {
  newCheckpoint: () => ({ isCurrent: false }),
  reconcile: {
    ...common,
    name: "bootstrap",
    phases: [makeData],
    // Its Cluster, Machine and Secrets wake it. Only a wait for them keeps the resync as a safety net.
    skipsResync: ({ isSettled, renewAt, obstacle }) =>
      isSettled === true || renewAt !== undefined || HOLD_REASONS.includes(obstacle?.reason ?? ""),
  },
  delete: { ...common, name: "bootstrap-deletion", phases: [deleteData] },
};

function report(input: ReportInput<Checkpoint>): Report {
  const { object, checkpoint, now } = input;
  const { name, generation } = object.metadata;
  const isMade = checkpoint.madeFrom !== undefined;
  const ready = readyCondition(input);
  const isPaused = checkpoint.obstacle?.reason === "Paused";
  const conditions = updatedConditions({ object, now }, [
    ready,
    dataCondition(object, isMade),
    {
      type: "Paused",
      status: isPaused ? "True" : "False",
      reason: isPaused ? "Paused" : "NotPaused",
    },
  ]);
  const status = {
    observedGeneration: generation,
    conditions,
    ready: isMade,
    dataSecretName: isMade ? name : undefined,
    initialization: { dataSecretCreated: isMade },
  };
  const unfinished = ready.severity === "Info" ? "Waiting" : "Failed";
  const isDone = checkpoint.isCurrent && !checkpoint.obstacle;
  return { object: { ...object, status }, outcome: isDone ? "Succeeded" : unfinished };
}

function dataCondition(config: StoredObject, isMade: boolean): ConditionUpdate {
  const type = "DataSecretAvailable";
  if (isMade && !isImported(config)) return { type, status: "True", reason: "Available" };
  const reason = isMade ? "UsedBeforeImport" : "NotAvailable";
  return { type, status: "False", severity: "Info", reason };
}

function readyCondition({
  object,
  checkpoint,
  failedPhases,
}: ReportInput<Checkpoint>): ConditionUpdate {
  const { isCurrent, obstacle, madeFrom } = checkpoint;
  const failure = failedPhases[BOOTSTRAP_DATA];
  const notReady = { type: "Ready", status: "False", severity: "Info" } as const;
  if (failure) {
    return { ...notReady, severity: "Warning", reason: failure.reason, message: failure.message };
  }
  if (obstacle) return { ...notReady, ...obstacle };
  if (object.metadata.deletionTimestamp) return { ...notReady, reason: "Deleting" };
  if (!isCurrent || madeFrom === undefined) return { ...notReady, reason: "Provisioning" };
  const message =
    madeFrom === object.metadata.generation
      ? undefined
      : "the spec has changed since the data was made; only a new Machine gets the change";
  return { type: "Ready", status: "True", reason: "Ready", message };
}
