import { SpanKind, trace, type Attributes, type SpanOptions } from "@opentelemetry/api";
import type { PhaseRecord, RunRecord } from "../../model/history.ts";
import { describeKey, type StoredObject } from "../../model/object.ts";
import { Allowance } from "../../runtime/allowance.ts";
import { SECOND } from "../../runtime/clock.ts";
import { RUN_EVENT, type Log, type LogFields } from "../../runtime/log.ts";
import { instruments } from "../../runtime/metrics.ts";
import {
  inSpan,
  markFailed,
  startRootSpan,
  startSpan,
  SUMMARY,
  withinRun,
  type RunWatch,
} from "../../runtime/tracing.ts";
import { ConflictError } from "../../store/errors.ts";
import type { Environment } from "../environment.ts";
import { UPDATE_STATUS } from "../pipeline.ts";
import { isFailure, isNotable, significanceOf, wasFailing } from "./notable.ts";
import type { RunState } from "./step.ts";

// The logs, traces and metrics of a run. Nothing here affects the run.

const DRIFT_EVENTS = new Set(["DriftRepaired", "DriftObserved", "ReplacementRequired"]);

/** A few failing objects have every retry logged. A failing fleet has a sample. */
const REPEATS = { burst: 60, every: 6 * SECOND };
/** By log, of which a process has one. */
const repeats = new WeakMap<Log, Allowance>();

export function fieldsOf({ key, run }: Pick<RunState, "key" | "run">): LogFields {
  return { object: describeKey(key), run: run.id, phase: run.phase };
}

export function inStepSpan<T>(
  environment: Environment,
  step: RunState,
  work: () => Promise<T>,
): Promise<T> {
  const { clock } = environment;
  const { id, phase, notBefore } = step.run;
  instruments().queueDelay.record(Math.max(0, clock.now() - notBefore) / SECOND, { phase });
  const parent = withinRun(id, watchOf(environment, step));
  return inSpan(phase, { ...stepSpanOptions(step, phase), parent }, () =>
    work().catch((error: unknown) => {
      // A lost race is no failure.
      if (!(error instanceof ConflictError)) markNotable(environment, step);
      throw error;
    }),
  );
}

function watchOf(environment: Environment, step: RunState): RunWatch {
  return {
    isNotable: () => isNotable(step),
    note(finding) {
      if (finding === "Write" || !wasFailing(step)) markNotable(environment, step);
    },
  };
}

/** The mark is saved with the run, for its later steps. The earlier ones get a span each now. */
export function markNotable({ clock }: Environment, step: RunState): void {
  if (isNotable(step)) return;
  step.run.isNotable = true;
  for (const { name, startedAt, durationMs, outcome, message } of step.run.phases) {
    const began = Date.now() - (clock.now() - Date.parse(startedAt));
    const options = { ...stepSpanOptions(step, name), startTime: new Date(began) };
    const span = startSpan(name, options, withinRun(step.run.id));
    span.setAttributes({ "slipway.outcome": outcome, [SUMMARY]: true });
    if (isFailure(outcome)) markFailed(span, message);
    span.end(new Date(began + durationMs));
  }
}

export function phaseEnded({ log }: Environment, step: RunState, record: PhaseRecord): void {
  const { name: phase, outcome, message, durationMs } = record;
  const isNews = isNotable(step) || (isFailure(outcome) && !wasFailing(step));
  (isNews ? log : log.routine).info("phase ended", {
    ...fieldsOf(step),
    outcome,
    detail: message,
    durationMs,
  });
  instruments().phaseDuration.record(durationMs / SECOND, { kind: step.key.kind, phase, outcome });
  const span = trace.getActiveSpan()?.setAttribute("slipway.outcome", outcome);
  if (isFailure(outcome)) markFailed(span, message);
}

/** Call this after the journal is committed, so that a retried close counts its events once. */
export function runEnded(
  environment: Environment,
  step: RunState,
  outcome: RunRecord["outcome"],
  reported: StoredObject = step.object,
): void {
  const { clock } = environment;
  const significance = significanceOf(step, outcome, reported);
  const repeat = significance === "Repeat" ? takeRepeat(environment) : undefined;
  if (significance === "Notable" || repeat) markNotable(environment, step);
  const log = isNotable(step) ? environment.log : environment.log.routine;
  const { key, row, run } = step;
  const { kind } = key;
  const durationMs = clock.now() - (run.startedAt ?? clock.now());
  const fields = { ...fieldsOf(step), phase: UPDATE_STATUS };
  for (const { type, reason, message: detail } of row.events) {
    log[type === "Warning" ? "warn" : "info"](RUN_EVENT, { ...fields, reason, detail });
    if (DRIFT_EVENTS.has(reason)) instruments().drift.add(1, { kind, reason });
  }
  const { trigger, generation } = run;
  log.info("run ended", { ...fields, trigger, generation, outcome, durationMs, ...repeat });
  instruments().runs.add(1, { kind, trigger, outcome });

  const span = startRootSpan(run.id, watchOf(environment, step), `${kind} run`, {
    kind: SpanKind.SERVER,
    startTime: new Date(Date.now() - durationMs),
    attributes: { ...attributesOf(step), "slipway.outcome": outcome },
  });
  if (isFailure(outcome))
    markFailed(span, run.phases.findLast((each) => isFailure(each.outcome))?.message);
  span.end();
}

function takeRepeat({ log, clock }: Environment): LogFields | undefined {
  const allowance = repeats.get(log) ?? new Allowance(REPEATS);
  repeats.set(log, allowance);
  return allowance.take(clock.now());
}

function stepSpanOptions(step: RunState, phase: string): SpanOptions {
  const attributes = {
    ...attributesOf(step),
    "messaging.system": "servicebus",
    "messaging.destination.name": phase,
    // Application Insights would show a consumer's span with no name.
    "ai.operation.name": phase,
  };
  return { kind: SpanKind.CONSUMER, attributes };
}

function attributesOf({ key, run }: RunState): Attributes {
  return {
    "slipway.object": describeKey(key),
    "slipway.run": run.id,
    "slipway.pipeline": run.pipeline,
    "slipway.trigger": run.trigger,
    "slipway.generation": run.generation,
  };
}
