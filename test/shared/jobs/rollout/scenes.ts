import assert from "node:assert/strict";
import { onTestFinished } from "vitest";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../support/api-client.ts";
import { workloadCluster } from "../../../support/kubeconfig.ts";
import { World, type WorldOptions } from "../../../support/world.ts";
import { analysis, metric, scriptedPrometheus } from "./analysis/prometheus.ts";
import { Workload } from "./workload.ts";

export const PAUSE = { pause: {} };
export const GATE = { templates: [{ templateName: "gate" }] };
export const UNROUTED = { trafficRouting: null, stableService: null, canaryService: null };

export function routing(...routes: string[]) {
  return { trafficRouting: { plugins: { "argoproj-labs/openshift": { routes } } } };
}

export function template(image: string) {
  return { metadata: { labels: { app: "shop" } }, spec: { containers: [{ name: "web", image }] } };
}

/** Five pods of v1 behind a Route. A null takes a field away. */
export function rollout(canary: object = {}, spec: object = {}) {
  const usual = {
    stableService: "stable",
    canaryService: "canary",
    ...routing("shop"),
    steps: [{ setWeight: 20 }, PAUSE],
  };
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Rollout",
    metadata: { name: "shop", namespace: "default" },
    spec: {
      replicas: 5,
      selector: { matchLabels: { app: "shop" } },
      template: template("v1"),
      strategy: { canary: mergePatch(usual, { ...canary }) },
      ...spec,
    },
  };
}

export function gate(fields: object = {}, spec: object = {}) {
  return analysis("AnalysisTemplate", { metrics: [metric(fields)], ...spec });
}

export function route(name = "shop") {
  return { metadata: { name }, spec: { to: { kind: "Service", name: "stable", weight: 100 } } };
}

/** A Rollout, its workload cluster and its Prometheus. The test fails if any write was unsafe. */
export class Shop {
  readonly world;
  readonly workload;
  readonly prometheus;

  constructor(
    readonly manifest = rollout(),
    settings: Record<string, string> = {},
    options: WorldOptions = {},
  ) {
    this.world = new World(settings, options);
    this.workload = new Workload(this.world, manifest.spec.replicas);
    this.prometheus = scriptedPrometheus(this.world);
    for (const name of ["stable", "canary"]) {
      this.workload.put("services", { metadata: { name }, spec: { selector: { app: "shop" } } });
    }
    this.workload.put("routes", route());
    onTestFinished(() => assert.deepEqual(this.workload.violations, []));
  }

  /** With v1 Healthy, and nothing on record of getting there. */
  static async running(manifest = rollout(), ...others: Manifest[]) {
    return new Shop(manifest).deploy(...others);
  }

  async deploy(...others: Manifest[]) {
    await this.apply(...others);
    await this.reaches("Healthy");
    await this.world.settle();
    for (const log of ["writes", "traffic", "totals"] as const) this.workload[log].length = 0;
    return this;
  }

  apply(...others: Manifest[]) {
    return this.world.api.apply(...workloadCluster(), ...others, this.manifest);
  }

  patch(spec: object) {
    return this.world.api.patch(this.manifest, { spec });
  }

  release(image: string) {
    return this.patch({ template: template(image) });
  }

  async status() {
    return (await this.world.api.get(this.manifest)).status;
  }

  /** The status, once it is current and in that phase. */
  async reaches(phase: string, within = 20 * MINUTE) {
    await this.world.until(async () => {
      const { metadata, status } = await this.world.api.get(this.manifest);
      const isCurrent = status?.observedGeneration === String(metadata.generation);
      return isCurrent && !status.requests && status.phase === phase;
    }, within);
    return this.status();
  }

  ask(action: string, parameters?: object) {
    return this.world.api.request("POST", `${pathOf(this.manifest)}/${action}`, parameters);
  }

  async steer(action: string, parameters?: object) {
    const { status, body } = await this.ask(action, parameters);
    assert.equal(status, 202, body.message);
  }

  async promote(more: object = {}) {
    const { revision, currentStepIndex: step } = await this.status();
    await this.steer("promote", { revision, step, ...more });
  }

  /** Releases an image up to its first pause. */
  async pausedOn(image: string) {
    await this.release(image);
    return this.reaches("Paused");
  }

  async rollOut(image: string) {
    await this.pausedOn(image);
    await this.promote();
    await this.reaches("Healthy");
    await this.world.settle();
  }

  async analysisRuns() {
    const path = "/apis/argoproj.io/v1alpha1/namespaces/default/analysisruns";
    return (await this.world.api.request("GET", path)).body.items;
  }
}
