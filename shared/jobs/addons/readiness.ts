import { Blocked } from "../../engine/blocked.ts";
import {
  mostSevere,
  updatedConditions,
  waiting,
  type ConditionUpdate,
} from "../../engine/conditions.ts";
import type { Outcome, PhaseContext, Report, ReportInput } from "../../engine/pipeline.ts";
import { nextRetry } from "../../engine/retry.ts";
import { KubeError } from "../../kube/client.ts";

/** A condition without its type. */
export type Readiness = Omit<ConditionUpdate, "type">;

/** What every add-on phase keeps between runs. */
export interface Progress {
  readiness?: Readiness | undefined;
  dueAt?: number | undefined;
  /** In a row. */
  failures?: number | undefined;
}

/** Nothing is left to clean up, so the finalizer can go. */
export const DELETED: Readiness = waiting("Deleted", "it is about to be removed");

export function ready(reason: string): Readiness {
  return { status: "True", reason };
}

export function failing(reason: string, message: string): Readiness {
  return { status: "False", severity: "Warning", reason, message };
}

/** Describes an error that a user can act on. Any other is thrown again. */
export function failureOf(error: unknown): { readiness: Readiness; retries: boolean } {
  if (error instanceof KubeError) {
    return { readiness: failing(error.reason, error.message), retries: true };
  }
  if (!(error instanceof Blocked)) throw error;
  const { severity, reason, message, retries } = error;
  return { readiness: { status: "False", severity, reason, message }, retries };
}

/** The worst of several, with its message under the name of its subject. */
export function worstOf(parts: (Readiness & { subject: string })[]): Readiness | undefined {
  const worst = mostSevere(parts);
  if (!worst) return undefined;
  const { severity = "Info", reason, subject, message = reason } = worst;
  const others = parts.filter(({ status }) => status !== "True").length - 1;
  const more = others > 0 ? ` (and ${others} more not ready)` : "";
  return { status: "False", severity, reason, message: `${subject}: ${message}${more}` };
}

export function scheduleRetry(context: PhaseContext<unknown, Progress>): void {
  const { count, at } = nextRetry(context, context.checkpoint.failures);
  Object.assign(context.checkpoint, { failures: count, dueAt: at });
}

/** Runs a phase's work, and keeps its result or its failure for the report. */
export async function recordProgress(
  context: PhaseContext<unknown, Progress>,
  work: () => Promise<Readiness>,
): Promise<Outcome> {
  const { checkpoint } = context;
  checkpoint.dueAt = undefined;
  try {
    checkpoint.readiness = await work();
    if (checkpoint.readiness.status === "True") checkpoint.failures = 0;
  } catch (error) {
    const { readiness, retries } = failureOf(error);
    checkpoint.readiness = readiness;
    if (retries) scheduleRetry(context);
  }
  return outcomeOf(checkpoint.readiness);
}

export function outcomeOf({ status, severity, reason, message = reason }: Readiness): Outcome {
  if (status === "True" || reason === DELETED.reason) return { outcome: "Done" };
  return { outcome: severity === "Info" ? "Waiting" : "Failed", message };
}

export function refreshProgress(checkpoint: Progress): void {
  checkpoint.readiness = undefined;
  checkpoint.dueAt = 0;
}

/** Reports the progress as `Ready`, and under the type that upstream gives it. */
export function reportProgress(
  { object, checkpoint, failedPhases, now }: ReportInput<Progress>,
  upstreamType: string,
  fields: object,
): Report {
  const [interruption] = Object.values(failedPhases);
  const readiness = interruption
    ? failing(interruption.reason, interruption.message)
    : (checkpoint.readiness ?? waiting("Pending", "it has not been looked at yet"));
  const updates = ["Ready", upstreamType].map((type) => ({ type, ...readiness }));
  const status = {
    observedGeneration: object.metadata.generation,
    conditions: updatedConditions({ object, now }, updates),
    ...fields,
  };
  const isDone = object.metadata.deletionTimestamp
    ? readiness.reason === DELETED.reason
    : readiness.status === "True";
  const unfinished = outcomeOf(readiness).outcome === "Failed" ? "Failed" : "Waiting";
  return { object: { ...object, status }, outcome: isDone ? "Succeeded" : unfinished };
}
