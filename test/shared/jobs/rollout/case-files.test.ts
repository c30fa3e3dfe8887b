import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { workloadCluster } from "../../../support/kubeconfig.ts";
import { scriptedPrometheus } from "./analysis/prometheus.ts";
import { Shop } from "./scenes.ts";
import { HASH, withDefaults } from "./workload.ts";

/** The Rollout of a file in fixtures/cases, in the default namespace, with its Services and Route. */
function readCase(file: string) {
  const text = readFileSync(
    new URL(`../../../fixtures/cases/${file}.yaml`, import.meta.url),
    "utf8",
  );
  const objects = parseAllDocuments(text).map((document) => document.toJS());
  for (const { metadata } of objects) metadata.namespace = "default";
  const manifest = objects.find(({ kind }) => kind === "Rollout");
  const { name } = manifest.metadata;
  const { selector, template, strategy } = manifest.spec;
  const { stableService, canaryService } = strategy.canary;

  const shop = new Shop(manifest);
  const { workload } = shop;
  for (const service of [stableService, canaryService]) {
    const spec = { selector: selector.matchLabels };
    workload.put("services", { metadata: { name: service }, spec });
  }
  const to = { kind: "Service", name: stableService, weight: 100 };
  workload.put("routes", { metadata: { name }, spec: { to } });

  const podSpec = (image: string) => ({ containers: [{ ...template.spec.containers[0], image }] });
  return {
    shop,
    shares: () => workload.shares(name),
    release: (image: string) => shop.patch({ template: { spec: podSpec(image) } }),
    deploy: (image: string) => {
      template.spec = podSpec(image);
      return shop.deploy(...objects.filter(({ kind }) => kind === "AnalysisTemplate"));
    },
  };
}

it.each([
  ["starts failing", 0],
  ["loses Prometheus", undefined],
])("a canary gains nothing if its analysis %s while its pods start", async (_, answer) => {
  const { shop, shares, release, deploy } = readCase("gate-checked-too-early");
  const { world, workload } = shop;
  const prometheus = scriptedPrometheus(world, 1, "127.0.0.1:9090");
  await deploy("app:v1");
  workload.readyLimit["app:v2"] = 1;
  await release("app:v2");
  await world.until(() => workload.pods["app:v2"] === 2);

  if (answer === undefined) world.hosts.delete("127.0.0.1:9090");
  else prometheus.answer = answer;
  await world.pass(5 * SECOND);
  delete workload.readyLimit["app:v2"];
  await world.pass(5 * SECOND);
  expect(shares()).toEqual({ "app:v1": 80, "app:v2": 20 });

  await shop.reaches("Degraded");
  const weights = workload.writes.filter(({ plural }) => plural === "routes");
  expect(weights.map(({ body }) => body.spec.to.weight)).toEqual([80, 100]);
});

it("an abort takes all traffic from the canary, with one of two stable pods unready", async () => {
  const { shop, shares, release, deploy } = readCase("abort-with-sick-stable");
  await deploy("app:v1");
  await release("app:v2-500");
  await shop.reaches("Paused");
  expect(shares()).toEqual({ "app:v1": 50, "app:v2-500": 50 });

  shop.workload.readyLimit["app:v1"] = 1;
  await shop.steer("abort");
  await shop.world.pass(SECOND);
  expect(shares()).toEqual({ "app:v1": 100 });
  expect((await shop.status()).abortPending).toBe(true);
  await shop.world.pass(10 * SECOND);
  expect((await shop.status()).abortPending).toBeUndefined();
});

it.each([5, 50])("a hotfix replaces a canary at %i%, with a stable pod unready", async (weight) => {
  const { shop, shares, release, deploy } = readCase("hotfix-blocked");
  await deploy("app:v1");
  shop.workload.readyLimit["app:bad"] = weight === 5 ? 1 : Infinity;
  await release("app:bad");
  await shop.world.pass(MINUTE);
  expect(shares()["app:bad"]).toBe(weight);

  shop.workload.readyLimit["app:v1"] = 9;
  await release("app:fix");
  await shop.world.pass(MINUTE);
  expect(shares()).toEqual({ "app:v1": 50, "app:fix": 50 });
  expect(shop.workload.pods).toEqual({ "app:v1": 10, "app:fix": 5 });
});

it("a takeover beside an autoscaler keeps its 10 pods, and its plan names them", async () => {
  const { shop, shares } = readCase("takeover-beside-autoscaler");
  const { world, workload, manifest } = shop;
  const labels = { app: "cart", [HASH]: "argo" };
  const template = { ...manifest.spec.template, metadata: { labels } };
  const set = { metadata: { name: "cart-argo", labels }, spec: { replicas: 10, template } };
  Object.assign(workload, { replicas: 10, startUp: 0 });
  workload.put("replicasets", withDefaults(set));

  const { releases } = await world.api.plan(...workloadCluster(), manifest);
  await shop.deploy();
  expect(workload.pods).toEqual({ "app:v1": 10 });
  expect(shares()).toEqual({ "app:v1": 100 });
  expect(releases).toMatchObject([{ action: "adopt", adopts: [{ name: "cart-argo", pods: 10 }] }]);
});
