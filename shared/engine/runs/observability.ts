import { SpanKind, trace, type Attributes } from "@opentelemetry/api";
import type { PhaseRecord, RunRecord } from "../../model/history.ts";
import { describeKey } from "../../model/object.ts";
import { SECOND } from "../../runtime/clock.ts";
import type { LogFields } from "../../runtime/log.ts";
import { instruments } from "../../runtime/metrics.ts";
import { inSpan, markFailed, startRootSpan, withinRun } from "../../runtime/tracing.ts";
import type { Environment } from "../environment.ts";
import { UPDATE_STATUS } from "../pipeline.ts";
import type { Step } from "./step.ts";

// The logs, traces and metrics of a run. Nothing here affects the run.

const DRIFT_EVENTS = new Set(["DriftRepaired", "DriftObserved", "ReplacementRequired"]);

export function fieldsOf({ key, run }: Pick<Step, "key" | "run">): LogFields {
  return { object: describeKey(key), run: run.id, phase: run.phase };
}

export function inStepSpan<T>(
  { clock }: Environment,
  step: Step,
  work: () => Promise<T>,
): Promise<T> {
  const { id, phase, notBefore } = step.run;
  instruments().queueDelay.record(Math.max(0, clock.now() - notBefore) / SECOND, { phase });
  const attributes = {
    ...attributesOf(step),
    "messaging.system": "servicebus",
    "messaging.destination.name": phase,
    // Application Insights would show a consumer's span with no name.
    "ai.operation.name": phase,
  };
  return inSpan(phase, { parent: withinRun(id), kind: SpanKind.CONSUMER, attributes }, work);
}

export function phaseEnded({ log }: Environment, step: Step, record: PhaseRecord): void {
  const { name: phase, outcome, message, durationMs } = record;
  log.info("phase ended", { ...fieldsOf(step), outcome, detail: message, durationMs });
  instruments().phaseDuration.record(durationMs / SECOND, { kind: step.key.kind, phase, outcome });
  const span = trace.getActiveSpan()?.setAttribute("slipway.outcome", outcome);
  if (isFailure(outcome)) markFailed(span, message);
}

/** Call this after the journal is committed, so that a retried close counts its events once. */
export function runEnded(
  { log, clock }: Environment,
  step: Step,
  outcome: RunRecord["outcome"],
): void {
  const { key, row, run } = step;
  const { kind } = key;
  const durationMs = clock.now() - (run.startedAt ?? clock.now());
  const fields = { ...fieldsOf(step), phase: UPDATE_STATUS };
  for (const { type, reason, message: detail } of row.events) {
    log[type === "Warning" ? "warn" : "info"]("event", { ...fields, reason, detail });
    if (DRIFT_EVENTS.has(reason)) instruments().drift.add(1, { kind, reason });
  }
  const { trigger, generation } = run;
  log.info("run ended", { ...fields, trigger, generation, outcome, durationMs });
  instruments().runs.add(1, { kind, trigger, outcome });

  const span = startRootSpan(run.id, `${kind} run`, {
    kind: SpanKind.SERVER,
    startTime: new Date(Date.now() - durationMs),
    attributes: { ...attributesOf(step), "slipway.outcome": outcome },
  });
  if (isFailure(outcome))
    markFailed(span, run.phases.findLast((each) => isFailure(each.outcome))?.message);
  span.end();
}

function attributesOf({ key, run }: Step): Attributes {
  return {
    "slipway.object": describeKey(key),
    "slipway.run": run.id,
    "slipway.pipeline": run.pipeline,
    "slipway.trigger": run.trigger,
    "slipway.generation": run.generation,
  };
}

function isFailure(outcome: string): boolean {
  return outcome === "Failed" || outcome === "TimedOut";
}
