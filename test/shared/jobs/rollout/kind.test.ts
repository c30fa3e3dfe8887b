import { describe, expect, it } from "vitest";
import { admit } from "../../../../shared/model/admission/admit.ts";
import { kinds } from "../../../../shared/kinds.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";
import { strategyOf } from "../../../../shared/jobs/rollout/strategies/index.ts";
import { rolloutSpec } from "../../../../shared/jobs/rollout/schema.ts";
import { pathOf } from "../../../support/api-client.ts";
import { gate, GATE, PAUSE, rollout, routing, Shop, template, UNROUTED } from "./scenes.ts";

function findings(manifest: object) {
  const admission = admit(kinds, manifest);
  return (admission.ok ? admission.warnings : admission.problems).map(formatProblem).join("\n");
}

it.each([
  [rollout({}, { strategy: { blueGreen: {} } }), "spec.strategy.blueGreen: is not supported"],
  [rollout({}, { workloadRef: {} }), "spec.workloadRef: is not supported"],
  [rollout({ steps: [{ experiment: {} }] }), "steps[0].experiment: is not supported"],
  [rollout({ steps: [{ setHeaderRoute: {} }] }), "steps[0].setHeaderRoute: is not supported"],
  [rollout({ trafficRouting: { istio: {} } }), "trafficRouting.istio: is not supported"],
  [rollout({ trafficRouting: { plugins: { "a/b": {} } } }), 'plugins["a/b"]: is not supported'],
  [rollout({ steps: [{ setWeight: 101 }] }), "setWeight: must be at most 100"],
  [rollout({ steps: [{ setWeight: 1, pause: {} }] }), "make each a step of its own"],
  [rollout({ steps: [{ pause: { duration: "soon" } }] }), "must be a duration"],
  [rollout({ canaryService: null }), "canaryService: is required with trafficRouting"],
  [rollout({ canaryService: "stable" }), "must differ from stableService"],
  [rollout(routing("other/shop")), "routes[0]: must name a Route in namespace default"],
  [rollout({ ...UNROUTED, steps: [{ setCanaryScale: { weight: 5 } }] }), "needs trafficRouting"],
  [rollout({ analysis: { ...GATE, startingStep: 3 } }), "the analysis would never start"],
  [rollout({}, { selector: { matchLabels: { app: "x" } } }), "must match spec.selector"],
])("refuses by name: %#", (manifest, message) => {
  expect(admit(kinds, manifest).ok).toBe(false);
  expect(findings(manifest)).toContain(message);
});

it("warns when a weight needs more pods than setCanaryScale asks for", () => {
  const steps = [{ setCanaryScale: { replicas: 1 } }, { setWeight: 60 }];
  expect(findings(rollout({ steps }))).toContain("steps[1]: its weight needs 3 canary pods");
});

it.each([
  [UNROUTED, 5, 20, [1, 4]],
  [UNROUTED, 10, 5, [1, 10]],
  [{ ...UNROUTED, maxSurge: 0 }, 10, 5, [1, 9]],
  [UNROUTED, 3, 50, [2, 2]],
  [UNROUTED, 1, 1, [1, 1]],
  [UNROUTED, 10, 99, [10, 1]],
  [{}, 10, 5, [1, 10]],
  [{}, 0, 50, [0, 0]],
  [{ minPodsPerReplicaSet: 2 }, 10, 5, [2, 10]],
  [{ dynamicStableScale: true }, 10, 25, [3, 8]],
])(
  "%j with %i replicas at %i%% has canary and stable pods %j",
  (canary, replicas, weight, pods) => {
    const strategy = strategyOf(rolloutSpec.parse(rollout(canary, { replicas }).spec));
    const counts = strategy.podCounts(replicas, weight);
    expect([counts.canary, counts.stable]).toEqual(pods);
  },
);

describe("once it has pods", () => {
  it("refuses edits by which Slipway would lose sight of them or of their traffic", async () => {
    const shop = await Shop.running();
    await shop.pausedOn("v2");
    const { api } = shop.world;
    const moved = api.annotate(shop.manifest, { "slipway.dev/workload-cluster": "east" });
    await expect(moved).rejects.toThrow("its pods are in WorkloadCluster default");
    const rerouted = shop.patch({ strategy: { canary: routing("other") } });
    await expect(rerouted).rejects.toThrow("must keep shop while the canary has traffic");
  });

  it("refuses steering through the status, which would be lost", async () => {
    const shop = await Shop.running();
    const patch = { status: { abort: true } };
    const { status } = await shop.world.api.request(
      "PATCH",
      `${pathOf(shop.manifest)}/status`,
      patch,
    );
    expect(status).toBe(422);
  });
});

it("a plan shows pods and weights per step, and warns of a gate that cannot fail", async () => {
  const manifest = rollout({ steps: [{ setWeight: 30 }, { analysis: GATE }, PAUSE] });
  const { world } = new Shop(manifest);
  const { releases, warnings } = await world.api.plan(gate({ failureLimit: 1 }), manifest);
  expect(releases?.[0]?.steps.map(Object.values)).toEqual([
    [0, "setWeight 30", 2, 5, 30],
    [1, "analysis gate", 2, 5, 30],
    [2, "pause until promoted", 2, 5, 30],
    ["becomes stable", 5, 0, 100],
  ]);
  expect(warnings.join("\n")).toMatch(/steps\[1\]\.analysis: .*this gate cannot fail/);
});

it("warns when the pods name a ConfigMap that is applied to Slipway", async () => {
  const envFrom = [{ configMapRef: { name: "flags" } }, { secretRef: { name: "elsewhere" } }];
  const spec = { containers: [{ name: "web", image: "v1", envFrom }] };
  const manifest = rollout({}, { template: { ...template("v1"), spec } });
  const flags = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "flags" } };
  const { warnings } = await new Shop(manifest).world.api.plan(flags, manifest);
  expect(warnings.filter((warning) => warning.includes("cannot see"))).toEqual([
    expect.stringContaining("ConfigMap default/flags"),
  ]);
});
