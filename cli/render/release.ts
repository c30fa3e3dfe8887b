import type { StoredObject } from "../../shared/model/object.ts";
import { describeStep } from "../../shared/jobs/rollout/release/steps.ts";
import { stepsOf } from "../../shared/jobs/rollout/strategies/index.ts";
import type { HistoryEntry } from "../../shared/jobs/rollout/status-schema.ts";
import { isCurrent, specOf, statusOf } from "../rollout/state.ts";
import { causeOf, currentCondition } from "./conditions.ts";
import { indent, printable, table, titledTable } from "./text.ts";

/** The phase and its cause, or why the status cannot be believed yet. */
export function headlineOf(rollout: StoredObject): string {
  const { phase, message, requests = [] } = statusOf(rollout);
  if (rollout.metadata.deletionTimestamp) return "Deleting";
  if (isCurrent(rollout) && phase) return causeOf({ reason: phase, message });

  const asked = requests.map(({ action, by }) => `${action} by ${by}`).join(", ");
  const waiting = `Waiting for Slipway to act on ${asked || "the latest change"}`;
  const ready = currentCondition(rollout, "Ready");
  const isTrouble = ready?.severity === "Error" || ready?.severity === "Warning";
  return isTrouble ? `${waiting} (${causeOf(ready)})` : waiting;
}

export function stepDescriptionsOf(rollout: StoredObject): string[] {
  return stepsOf(specOf(rollout)).map(describeStep);
}

/** Steps count from 0, as `--step` and `status.currentStepIndex` do. */
export function stepLines(rollout: StoredObject): string[] {
  const { currentStepIndex: current = -1, abort, observedGeneration } = statusOf(rollout);
  // An abort puts the index back to 0, and an edit may have changed what it points at.
  const isPlaced = !abort && observedGeneration === String(rollout.metadata.generation);
  const markOf = (index: number): string => {
    if (!isPlaced || index > current) return " ";
    return index === current ? ">" : "✓";
  };
  return table(
    stepDescriptionsOf(rollout).map((text, index) => [`${markOf(index)} ${index}`, text]),
  );
}

export function trafficOf(rollout: StoredObject): string | undefined {
  const weights = statusOf(rollout).canary?.weights;
  if (!weights) return undefined;
  const shares = `stable ${weights.stable.weight}%, canary ${weights.canary.weight}%`;
  return weights.verified ? shares : `${shares} (not yet read back from the Routes)`;
}

export function replicaSetTable(rollout: StoredObject): string[] {
  const rows = (statusOf(rollout).replicaSets ?? []).map((set) => [
    set.name,
    set.role,
    String(set.revision),
    `${set.available}/${set.replicas}`,
    set.images.join(", "),
    set.scaleDownAt ? `scales down at ${set.scaleDownAt}` : "",
  ]);
  return titledTable(["NAME", "ROLE", "REVISION", "PODS", "IMAGES"], rows);
}

export function historyLines(entry: HistoryEntry): string[] {
  const { at, action, revision, step, by, message, evidence = [] } = entry;
  const place = `revision ${revision}${step === undefined ? "" : `, step ${step}`}`;
  const line = `${at}  ${action}${by ? ` by ${by}` : ""} (${place}): ${message}`;
  return [printable(line), ...indent(evidence.map(printable))];
}
