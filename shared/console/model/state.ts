import { conditionsOf, type Condition } from "../../model/condition.ts";
import type { StoredObject } from "../../model/object.ts";
import { pauseOf, withPauseShown } from "../../model/pause.ts";

/** The states of every kind, the most urgent first. */
export const STATES = ["Failing", "Paused", "Progressing", "Deleting", "Waiting", "Ready"] as const;
export type State = (typeof STATES)[number];

export interface Summary {
  state: State;
  reason: string;
  message: string;
}

/** Each has a shape as well as a colour. */
export type Tone = "good" | "bad" | "warn" | "busy" | "held" | "idle";

const WORDS: Record<Tone, string[]> = {
  good: ["Ready", "Healthy", "Done", "Succeeded", "Successful", "True"],
  bad: ["Failing", "Failed", "Degraded", "Error", "TimedOut", "Aborted"],
  warn: ["Warning", "Inconclusive"],
  busy: ["Progressing", "Working", "Running", "Creating", "Updating", "Deleting"],
  held: ["Paused"],
  idle: [],
};

export function toneOf(word: string): Tone {
  return (Object.keys(WORDS) as Tone[]).find((tone) => WORDS[tone].includes(word)) ?? "idle";
}

export function conditionTone({ type, status, severity }: Condition): Tone {
  if (type === "Paused" || type === "Held") return status === "True" ? "held" : "idle";
  if (type === "Stalled" && status === "True") return "bad";
  if (type === "Reconciling" && status === "True") return "busy";
  if (status === "True") return "good";
  if (severity === "Error") return "bad";
  return severity === "Warning" ? "warn" : "idle";
}

const WORKING = [
  "Initializing",
  "Adopting",
  "ScalingUp",
  "ScalingDown",
  "RollingOut",
  "Remediating",
  "ClusterDeleting",
  "DrainingNode",
  "Installing",
  "Uninstalling",
  "Pending",
  "Creating",
  "Updating",
  "Deleting",
  "Deleted",
  "Waiting",
  "Reconciling",
];

/** The reasons that mean Slipway is waiting for something outside it. */
const WAITING_ON_OTHERS =
  /^WaitingFor|^(NoReference|Migrated|ExternallyManaged|ObserveOnly|AddonsMissing|MachinesOff|NeedsNewerClass|AzureBusy|Stopped)$|Upgrade(Pending|Deferred)$/;

interface Readiness {
  status: string;
  reason: string;
  message: string;
  /** A Table row has no severity, so there the reason distinguishes progress from failure. */
  severity?: string | undefined;
}

export function summarize(ready: Readiness, isDeleting: boolean): Summary {
  const { reason, message } = ready;
  const state = stateFrom(ready);
  return { state: isDeleting && state !== "Failing" ? "Deleting" : state, reason, message };
}

function stateFrom({ status, reason, severity }: Readiness): State {
  if (reason === "Paused") return "Paused";
  if (status === "True") return "Ready";
  if (WAITING_ON_OTHERS.test(reason)) return "Waiting";
  const isWorking = severity ? severity === "Info" : WORKING.includes(reason);
  return status !== "False" || isWorking ? "Progressing" : "Failing";
}

export function summarizeCluster(object: StoredObject): Summary {
  const { generation, deletionTimestamp } = object.metadata;
  if ((object["spec"] as { paused?: boolean } | undefined)?.paused) {
    return { state: "Paused", reason: "Paused", message: "spec.paused is set" };
  }
  const pause = pauseOf(withPauseShown(object));
  if (pause?.reason === "Paused") {
    return { state: "Paused", reason: pause.reason, message: pause.message ?? "" };
  }
  const ready = conditionsOf(object).find(
    ({ type, observedGeneration }) => type === "Ready" && observedGeneration === generation,
  );
  const { status = "Unknown", reason = "", message = "", severity } = ready ?? {};
  return summarize({ status, reason, message, severity }, deletionTimestamp !== undefined);
}

export function rolloutState(phase: string, isDeleting: boolean): State {
  if (isDeleting) return "Deleting";
  if (phase === "Healthy") return "Ready";
  if (phase === "Degraded") return "Failing";
  return phase === "Paused" ? "Paused" : "Progressing";
}
