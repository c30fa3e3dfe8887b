import type { ConditionUpdate } from "../../../../engine/conditions.ts";
import type { ReportInput } from "../../../../engine/pipeline.ts";
import type { Obstacle } from "../decide/facts.ts";
import { isInitialized, type ControlPlaneCheckpoint } from "../record.ts";
import { allAs, NOT_INITIALIZED, type Finding } from "./health.ts";
import { byUrgency, type MachineSummary } from "./summary.ts";

type Input = ReportInput<ControlPlaneCheckpoint>;

/** Slipway's Ready, then upstream's conditions of both API versions. */
export function conditionsFor(input: Input, machines: MachineSummary): ConditionUpdate[] {
  const { object, checkpoint } = input;
  const { replicas, desired, worst } = machines;
  const { certificates = pending("WaitingForInitializer"), health, waiting } = checkpoint;
  const isDeleting = object.metadata.deletionTimestamp !== undefined;
  const counts = `${replicas} of ${desired} Machines exist`;
  const isScalingUp = !isDeleting && replicas < desired;
  const isScalingDown = replicas > (isDeleting ? 0 : desired);
  const scaling = pending(isScalingUp ? "ScalingUp" : "ScalingDown", counts);
  const unavailable = isDeleting ? unless(pending("Deleting"), "") : NOT_INITIALIZED;
  const findings: Record<string, Finding> = {
    Ready: readiness(input, machines),
    ...((!isDeleting && health) || allAs(unavailable)),
    Initialized: isInitialized(object) ? unless(undefined, "Initialized") : NOT_INITIALIZED,
    CertificatesAvailable: unless(
      certificates === "Available" ? undefined : certificates,
      "Available",
    ),
    MachinesReady: unless(worst, replicas > 0 ? "Ready" : "NoReplicas"),
    MachinesUpToDate: upToDate(machines),
    MachinesSpecUpToDate: upToDate(machines),
    Resized: unless(isScalingUp || isScalingDown ? scaling : undefined, "Resized"),
    ScalingUp: activity("ScalingUp", isScalingUp, counts),
    ScalingDown: activity("ScalingDown", isScalingDown, counts),
    RollingOut: activity("RollingOut", false),
    Remediating: activity("Remediating", false),
    Deleting: activity("Deleting", isDeleting),
    Paused: activity("Paused", waiting?.reason === "Paused", waiting?.message),
  };
  return Object.entries(findings).map(([type, finding]) => ({ type, ...finding }));
}

/** A Machine's own failure comes first, since it has Azure's code and the advice. */
function readiness({ checkpoint, failedPhases }: Input, machines: MachineSummary): Finding {
  const { worst, replicas, desired, deleting } = machines;
  const interruptions = Object.values(failedPhases).map(({ reason, message }): Obstacle => ({
    severity: "Warning",
    reason,
    message,
  }));
  const isResized = replicas === desired && deleting === 0;
  const [obstacle] = [
    worst?.severity === "Info" ? undefined : worst,
    ...interruptions,
    checkpoint.waiting,
    isResized ? undefined : pending("Reconciling", `${replicas} of ${desired} Machines exist`),
    worst,
  ]
    .filter((each) => each !== undefined)
    .toSorted(byUrgency);
  if (obstacle) return unless(obstacle, "");
  return { status: "True", reason: "Ready", message: upToDate(machines).message };
}

function upToDate({ changes, replicas, upToDate: count }: MachineSummary): Finding {
  if (changes.length === 0) return unless(undefined, "UpToDate");
  const message = `${replicas - count} of ${replicas} Machines were made with another ${changes.join(", ")}, and Slipway replaces none of them`;
  return { status: "False", severity: "Warning", reason: "RolloutNotSupported", message };
}

/** True for this reason, unless there is an obstacle. */
function unless(obstacle: Obstacle | undefined, reason: string): Finding {
  if (!obstacle) return { status: "True", reason };
  const { severity, message } = obstacle;
  return { status: "False", severity, reason: obstacle.reason, message: message || undefined };
}

function pending(reason: string, message = ""): Obstacle {
  return { severity: "Info", reason, message };
}

/** A condition that is True while something is going on. */
function activity(name: string, isActive: boolean, message?: string): Finding {
  if (isActive) return { status: "True", reason: name, message };
  return { status: "False", reason: `Not${name}` };
}
