import { describe } from "vitest";
import { composeRun } from "../../../../../shared/jobs/rollout/analysis/compose.ts";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { World } from "../../../../support/world.ts";
import { analysis, metric, PROMETHEUS, scriptedPrometheus } from "../analysis/prometheus.ts";
import { under, walkFields, type Json, type Walk } from "./walk.ts";

const DOWN = { status: 503, body: "" };
const usual = {
  interval: "2s",
  count: 6,
  failureCondition: "result[0] < 0.5",
  failureLimit: 5,
  inconclusiveLimit: 5,
};
const spec = {
  args: [
    { name: "a", value: "1" },
    { name: "b", value: "2" },
  ],
  metrics: [
    metric(usual, { query: "{{args.a}} {{args.b}}" }),
    metric({ name: "second", initialDelay: "50s" }),
  ],
};

/** The requests that a run sends, and how it judges a pass, a failure, a doubt and two errors. */
async function observe(run: Json) {
  const world = new World();
  const prometheus = scriptedPrometheus(world);
  prometheus.script = [1, 0, 0.7, DOWN, "hang"];
  const secrets = ["first", "second"].map((name) => {
    const stringData = { one: `${name}-1`, two: `${name}-2` };
    return { apiVersion: "v1", kind: "Secret", metadata: { name }, stringData };
  });
  await world.api.apply(...secrets, run);
  await world.pass(2 * MINUTE);
  const requests = prometheus.queries.map(({ at, request: { url, headers, tls } }) => {
    return { at, url: url.href, headers, tls };
  });
  return { requests, status: (await world.api.get(run)).status };
}

const first = (fields: object, prometheus: object = {}) => ({
  metrics: [
    metric({ ...usual, ...fields }, { query: "{{args.a}} {{args.b}}", ...prometheus }),
    spec.metrics[1],
  ],
});
const header = { headers: [{ key: "a", value: "1" }] };
const range = { rangeQuery: { start: 'now() - duration("5m")', end: "now()", step: "1m" } };
const basic = { authentication: { basicAuth: { username: "u", password: "p" } } };
const secret = {
  args: [{ name: "a", valueFrom: { secretKeyRef: { name: "first", key: "one" } } }, spec.args[1]],
};
const retention = { measurementRetention: [{ metricName: "success-rate", limit: 2 }] };

const QUERY: Walk["probes"] = {
  address: [`${PROMETHEUS}/prefix`],
  query: ["up"],
  timeout: [3],
  insecure: [true],
  "headers.0.key": ["b", header],
  "headers.0.value": ["2", header],
  "rangeQuery.start": ['now() - duration("9m")', range],
  "rangeQuery.end": ['now() - duration("1m")', range],
  "rangeQuery.step": ["2m", range],
  "authentication.basicAuth.username": ["v", basic],
  "authentication.basicAuth.password": ["q", basic],
};

const probes: Walk["probes"] = {
  ...under("metrics.0.provider.prometheus", QUERY, (given) => first({}, given)),
  "metrics.0.name": ["renamed"],
  "metrics.0.initialDelay": ["5s"],
  "metrics.0.interval": ["3s"],
  "metrics.0.count": [2],
  "metrics.0.successCondition": ["result[0] > 0.6"],
  "metrics.0.failureCondition": ["result[0] < 0.8"],
  "metrics.0.failureLimit": [0],
  "metrics.0.inconclusiveLimit": [0],
  "metrics.0.consecutiveErrorLimit": [1],
  "metrics.0.consecutiveSuccessLimit": [1],
  "args.0.name": ["b", { args: [spec.args[0], { name: "a", value: "2" }] }, {}],
  "args.0.value": ["3"],
  "args.0.valueFrom.secretKeyRef.name": ["second", secret],
  "args.0.valueFrom.secretKeyRef.key": ["two", secret],
  "dryRun.0.metricName": ["success-rate", first({ failureLimit: 0 })],
  "measurementRetention.0.metricName": ["second", retention],
  "measurementRetention.0.limit": [3, retention],
};

describe("an AnalysisRun", () => {
  walkFields({
    base: analysis("AnalysisRun", spec),
    probes: { ...probes, terminate: [true] },
    observe,
  });
});

// A template acts only through the run that a Rollout makes of it, whose fields are walked above.
describe.each(["AnalysisTemplate", "ClusterAnalysisTemplate"])("an %s", (kind) => {
  walkFields({
    base: analysis(kind, spec),
    probes,
    observe: (template) => composeRun([template], { args: [], mustEnd: true }),
  });
});
