import { updatedConditions, type ConditionUpdate } from "../../../../engine/conditions.ts";
import type { Report, ReportInput } from "../../../../engine/pipeline.ts";
import { statusOf } from "../act.ts";
import { LEAVE_TO_PROVIDER } from "../decide/takeover.ts";
import { selectorOf } from "../machines.ts";
import { isInitialized, isReportedByProvider, type ControlPlaneCheckpoint } from "../record.ts";
import { conditionsFor } from "./conditions.ts";
import { summarize } from "./summary.ts";

type Input = ReportInput<ControlPlaneCheckpoint>;

/** Stands beside another provider's conditions, whose Ready is not Slipway's to change. */
const MANAGED_ELSEWHERE: ConditionUpdate = {
  type: "ManagedElsewhere",
  status: "True",
  reason: "ProviderReported",
  message: `another provider has reported machines in this status, so Slipway makes none. ${LEAVE_TO_PROVIDER}; if those machines are gone, delete this object and apply it again`,
};

/** The status has the fields of both API versions, so it needs no conversion. */
export function reportControlPlane(input: Input): Report {
  const { object, checkpoint } = input;
  if (isReportedByProvider(object)) {
    const conditions = updatedConditions(input, [MANAGED_ELSEWHERE]);
    const reported = { ...object, status: { ...statusOf(object), conditions } };
    return { object: reported, outcome: outcomeOf(input, undefined) };
  }

  const machines = checkpoint.machines ?? summarize(object, []);
  const { counts } = machines;
  const updates = conditionsFor(input, machines);
  const initialized = isInitialized(object);
  const isDown = updates.some(({ type, status }) => type === "Available" && status === "False");
  const status = {
    ...statusOf(object),
    observedGeneration: object.metadata.generation,
    selector: selectorOf(object),
    initialized,
    initialization: { controlPlaneInitialized: initialized },
    ready: initialized && counts.replicas > 0 && !isDown,
    version: machines.version,
    ...counts,
    unavailableReplicas: counts.replicas - counts.availableReplicas,
    updatedReplicas: machines.upToDate,
    upToDateReplicas: machines.upToDate,
    conditions: updatedConditions(input, updates, [MANAGED_ELSEWHERE.type]),
  };
  return { object: { ...object, status }, outcome: outcomeOf(input, updates[0]) };
}

function outcomeOf(
  { object, checkpoint }: Input,
  ready: ConditionUpdate | undefined,
): Report["outcome"] {
  const isDone = object.metadata.deletionTimestamp ? checkpoint.isEmpty : ready?.status === "True";
  if (isDone) return "Succeeded";
  return ready?.severity === "Error" || ready?.severity === "Warning" ? "Failed" : "Waiting";
}
