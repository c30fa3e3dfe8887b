import type { StoredObject } from "../../shared/model/object.ts";
import { listAt, textAt } from "./fields.ts";
import { indent, printable } from "./text.ts";

const MEASUREMENTS_SHOWN = 5;
const ARGUMENT = /\{\{\s*args\.([^\s{}]+)\s*\}\}/g;

export interface MetricReport {
  name: string;
  /** Its name, its phase and what it is held to. */
  heading: string;
  /** The latest, oldest first. */
  measurements: { at: string; text: string }[];
}

export function metricsOf(run: StoredObject): MetricReport[] {
  const results = listAt(run, "status.metricResults");
  return listAt(run, "spec.metrics").map((metric) => {
    const name = textAt(metric, "name");
    const result = results.find((candidate) => textAt(candidate, "name") === name);
    const phase = textAt(result, "phase") || "Pending";
    return {
      name,
      heading: [`${name}: ${phase}`, ...conditionsOf(metric, run)].join("; "),
      measurements: listAt(result, "measurements").slice(-MEASUREMENTS_SHOWN).map(measurementOf),
    };
  });
}

export function renderMetrics(run: StoredObject, most = MEASUREMENTS_SHOWN): string[] {
  return metricsOf(run).flatMap(({ heading, measurements }) => [
    printable(heading),
    ...indent(measurements.slice(-most).map(({ at, text }) => printable(`${at}  ${text}`))),
  ]);
}

function conditionsOf(metric: unknown, run: StoredObject): string[] {
  const values = new Map(
    listAt(run, "spec.args").map((arg) => [textAt(arg, "name"), textAt(arg, "value")]),
  );
  // An argument that comes from a Secret has no value here, and stays as it is written.
  const filled = (text: string): string =>
    text.replaceAll(ARGUMENT, (whole, name: string) => values.get(name) || whole).trim();
  const success = filled(textAt(metric, "successCondition"));
  const failure = filled(textAt(metric, "failureCondition"));
  return [success && `passes if ${success}`, failure && `fails if ${failure}`].filter(Boolean);
}

function measurementOf(measurement: unknown): MetricReport["measurements"][number] {
  const field = (name: string): string => textAt(measurement, name);
  return {
    at: field("finishedAt") || field("startedAt"),
    text: ["phase", "value", "message"].map(field).filter(Boolean).join("  "),
  };
}
