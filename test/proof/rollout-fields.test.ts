import { describe } from "vitest";
import { SECOND } from "../../shared/runtime/clock.ts";
import { analysis, metric } from "../shared/jobs/rollout/analysis/prometheus.ts";
import { GATE, rollout, route, routing, Shop, UNROUTED } from "../shared/jobs/rollout/scenes.ts";
import { under, walkFields, type Json, type Walk } from "../shared/jobs/rollout/fields/walk.ts";

const labels = { app: "shop", tier: "web" };
const base = rollout(
  { steps: [{ setWeight: 20 }, { pause: { duration: 5 } }] },
  { template: { metadata: { labels }, spec: { containers: [{ name: "web", image: "v1" }] } } },
);

function template(kind: string, name: string, query: string) {
  const args = ["a", "b"].map((each) => ({ name: each, value: each }));
  const metrics = ["one", "two"].map((each) => {
    return metric({ name: each }, { query: `${query} {{args.a}} {{args.b}}` });
  });
  return analysis(kind, { args, metrics }, name);
}

/** A release, a return to the first image, and a release that sticks and is aborted. */
async function observe(manifest: Json) {
  const shop = new Shop(manifest);
  const { world, workload } = shop;
  const { trafficRouting } = manifest.spec.strategy.canary;
  workload.objects.routes!.clear();
  for (const name of trafficRouting?.plugins["argoproj-labs/openshift"].routes ?? []) {
    workload.put("routes", route(name));
  }
  const writes: unknown[] = [];
  workload.refuse = (write) => void writes.push([world.clock.now(), write]);
  workload.readyLimit.stuck = 1;
  await shop.apply(
    template("AnalysisTemplate", "gate", "usual"),
    template("AnalysisTemplate", "other", "other"),
    template("ClusterAnalysisTemplate", "gate", "shared"),
    analysis("AnalysisTemplate", { metrics: [metric({ initialDelay: "1h" })] }, "slow"),
  );
  await world.pass(5 * SECOND);
  for (const image of ["v2", "v1", "stuck"]) {
    const [container] = manifest.spec.template.spec.containers;
    await shop.patch({ template: { spec: { containers: [{ ...container, image }] } } });
    await world.pass(25 * SECOND);
  }
  await shop.ask("abort");
  await world.pass(10 * SECOND);
  const runs = (await shop.analysisRuns()).map(({ metadata, spec }: Json) => [metadata.name, spec]);
  return { writes, runs };
}

const canary = (fields: object) => ({ strategy: { canary: fields } });
const arg = (fields: object) => ({ args: [{ name: "a", ...fields }] });
const retention = { measurementRetention: [{ metricName: "one", limit: 3 }] };
const scale = (setCanaryScale: object) =>
  canary({ steps: [{ setCanaryScale }, { setWeight: 20 }] });
const selecting = (key: string, operator: string, values?: string[]) => ({
  selector: { matchExpressions: [{ key, operator, values }] },
});

const ANALYSIS: Walk["probes"] = {
  "templates.0.templateName": ["other"],
  "templates.0.clusterScope": [true],
  "args.0.name": ["b", arg({ value: "x" })],
  "args.0.value": ["y", arg({ value: "x" })],
  "args.0.valueFrom.podTemplateHashValue": [
    "Latest",
    arg({ valueFrom: { podTemplateHashValue: "Stable" } }),
  ],
  "args.0.valueFrom.fieldRef.fieldPath": [
    "spec.replicas",
    arg({ valueFrom: { fieldRef: { fieldPath: "metadata.name" } } }),
  ],
  "dryRun.0.metricName": ["one"],
  "measurementRetention.0.metricName": ["two", retention],
  "measurementRetention.0.limit": [4, retention],
};

const CANARY: Walk["probes"] = {
  stableService: ["stable", UNROUTED],
  canaryService: ["canary", UNROUTED],
  "trafficRouting.plugins.argoproj-labs/openshift.routes.0": ["second", routing("shop")],
  "trafficRouting.plugins.argoproj-labs/openshift.namespace": ["elsewhere"],
  "steps.0.setWeight": [40],
  "steps.0.pause.duration": [2, { steps: [{ pause: {} }] }],
  ...under("steps.0.analysis", ANALYSIS, (given) => ({
    steps: [{ analysis: { ...GATE, ...given } }],
  })),
  ...under("analysis", ANALYSIS, (given) => ({ analysis: { ...GATE, ...given } })),
  "analysis.startingStep": [
    2,
    { analysis: GATE, steps: [{ pause: { duration: 2 } }, { setWeight: 20 }] },
  ],
  maxSurge: [5, UNROUTED],
  maxUnavailable: [3, UNROUTED],
  dynamicStableScale: [true],
  minPodsPerReplicaSet: [2],
  scaleDownDelaySeconds: [1],
  abortScaleDownDelaySeconds: [1],
};

describe("a Rollout", () => {
  walkFields({
    base,
    observe,
    probes: {
      ...under("strategy.canary", CANARY, canary),
      "strategy.canary.steps.0.setCanaryScale.replicas": [3, scale({ replicas: 2 })],
      "strategy.canary.steps.0.setCanaryScale.weight": [60, scale({ weight: 40 })],
      "strategy.canary.steps.0.setCanaryScale.matchTrafficWeight": [
        true,
        scale({}),
        scale({ replicas: 2 }),
      ],
      replicas: [3],
      "selector.matchLabels": [labels],
      "selector.matchExpressions.0.key": ["tier", selecting("app", "Exists")],
      "selector.matchExpressions.0.operator": [
        "In",
        selecting("tier", "In", ["web"]),
        selecting("tier", "Exists"),
      ],
      "selector.matchExpressions.0.values.0": ["db", selecting("tier", "NotIn", ["x"])],
      "template.metadata.labels": [{ ...labels, team: "a" }],
      "template.metadata.annotations": [{ team: "a" }],
      "template.spec.containers.0.name": ["app"],
      "template.spec.containers.0.image": ["v0"],
      paused: [true],
      minReadySeconds: [5],
      revisionHistoryLimit: [0, canary({ scaleDownDelaySeconds: 0 })],
      progressDeadlineSeconds: [10, { progressDeadlineAbort: true }],
      progressDeadlineAbort: [true, { progressDeadlineSeconds: 10 }],
      "rollbackWindow.revisions": [1],
      "analysis.successfulRunHistoryLimit": [0, canary({ analysis: GATE })],
      "analysis.unsuccessfulRunHistoryLimit": [
        0,
        canary({ analysis: { templates: [{ templateName: "slow" }] } }),
      ],
    },
  });
});
