import { updatedConditions, type ConditionUpdate } from "../../engine/conditions.ts";
import type { Job, Report, ReportInput } from "../../engine/pipeline.ts";
import type { KubeServices } from "../../kube/connect.ts";
import { timestamp } from "../../runtime/clock.ts";
import type { EtcdReadiness } from "./kind.ts";
import { pollEtcd, type EtcdCheckpoint } from "./poll.ts";
import { isCurrent, type Wait } from "./wait.ts";

export const etcdReadinessJob: Job<KubeServices, EtcdCheckpoint> = {
  newCheckpoint: () => ({}),

  // etcd-poll → update-status, which schedules the next poll
  reconcile: {
    name: "etcd-readiness",
    phases: [pollEtcd],
    // A resync must keep a finished wait's result, so the poll decides when a wait is out of date.
    refresh: () => {},
    report,
  },
};

const PHASES = { Ready: "Ready", ListFailed: "Failed", EtcdError: "Failed", TimedOut: "TimedOut" };

function report({ object, checkpoint, failedPhases, now }: ReportInput<EtcdCheckpoint>): Report {
  const readiness = object as EtcdReadiness;
  const wait = isCurrent(checkpoint.wait, readiness) ? checkpoint.wait : undefined;
  const ready = readyConditionOf(readiness, wait, failedPhases[pollEtcd.name]?.message);
  const status = {
    observedGeneration: object.metadata.generation,
    conditions: updatedConditions({ object, now }, [ready]),
    phase: wait?.verdict ? PHASES[wait.verdict.reason] : "Waiting",
    polls: wait?.polls ?? 0,
    findings: wait?.findings,
    startedAt: wait && timestamp(wait.startedAt),
    deadline: wait && timestamp(wait.deadline),
    finishedAt: wait?.verdict && timestamp(wait.verdict.at),
  };
  const ended = ready.status === "True" ? "Succeeded" : "Failed";
  return { object: { ...object, status }, outcome: wait?.verdict ? ended : "Waiting" };
}

function readyConditionOf(
  { spec }: EtcdReadiness,
  wait: Wait | undefined,
  failure?: string,
): ConditionUpdate {
  const reason = wait?.verdict?.reason;
  if (reason === "Ready") return { type: "Ready", status: "True", reason };
  const findings = wait?.findings.join("; ");
  if (!reason) {
    const message = failure ?? (findings || undefined);
    return { type: "Ready", status: "False", severity: "Info", reason: "Polling", message };
  }
  const message = reason === "TimedOut" ? `not ready after ${spec.timeout}: ${findings}` : findings;
  return { type: "Ready", status: "False", severity: "Error", reason, message };
}
