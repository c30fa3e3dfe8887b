import type { VNode } from "preact";
import {
  conditionsFor,
  thresholdsOf,
  valuesOf,
  type AnalysisRun,
  type MetricResult,
} from "../../model/analysis.ts";
import { Badge, Grid, Panel } from "../parts.tsx";
import { Plot } from "./plot.tsx";

export function Analysis({ run }: { run: AnalysisRun }): VNode {
  const { phase = "Pending", message, metricResults = [] } = run.status ?? {};
  const step = run.metadata.labels?.["step-index"];
  const aside = (
    <span class="buttons">
      <span class="muted">{run.metadata.name}</span>
      <Badge word={phase} />
    </span>
  );
  return (
    <Panel
      title={step === undefined ? "Background analysis" : `Analysis at step ${step}`}
      aside={aside}
    >
      {message && <p class="footnote">{message}</p>}
      <div class="metrics">
        {metricResults.map((result) => (
          <Metric key={result.name} run={run} result={result} />
        ))}
      </div>
    </Panel>
  );
}

function Metric({ run, result }: { run: AnalysisRun; result: MetricResult }): VNode {
  const { name, phase, measurements, dryRun, metadata } = result;
  const conditions = conditionsFor(run, name);
  const { successCondition, failureCondition } = conditions;
  const thresholds = thresholdsOf(conditions);
  const latest = measurements.at(-1);
  const hasValues = measurements.some((each) => valuesOf(each).length > 0);
  return (
    <div class="metric">
      <div class="metric-head">
        <h3>{name}</h3>
        <Badge word={phase} />
        {dryRun && <span class="muted">dry run</span>}
      </div>
      {hasValues ? (
        <Plot name={name} measurements={measurements} thresholds={thresholds} />
      ) : (
        <p class="empty">
          {latest ? "No measurement has a number to plot." : "Nothing has been measured yet."}
        </p>
      )}
      {(result.message ?? latest?.message) && <p>{result.message ?? latest?.message}</p>}
      {successCondition && (
        <p class="muted">
          Passes if <code>{successCondition}</code>
        </p>
      )}
      {failureCondition && (
        <p class="muted">
          Fails if <code>{failureCondition}</code>
        </p>
      )}
      {thresholds.length === 0 && (
        <p class="muted">
          There is no line to draw: no condition simply compares the result with a number.
        </p>
      )}
      <details>
        <summary>Query and measurements</summary>
        <pre>{metadata?.ResolvedPrometheusQuery}</pre>
        <Grid label={`Measurements of ${name}`} columns={["Time", "Result", "Value"]}>
          {measurements.toReversed().map((each) => (
            <tr>
              <td>{new Date(each.finishedAt).toLocaleTimeString()}</td>
              <td>
                <Badge word={each.phase} />
              </td>
              <td class="prose">
                {each.value} <span class="muted">{each.message}</span>
              </td>
            </tr>
          ))}
        </Grid>
      </details>
    </div>
  );
}
