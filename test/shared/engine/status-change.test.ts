import { describe, expect, it } from "vitest";
import { isMeaningfulChange } from "../../../shared/engine/dependents/status-change.ts";
import { HOUR, MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { KUBE_HOST, workloadCluster } from "../../support/kubeconfig.ts";
import { azureCluster, cluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { applied, provisioned } from "../jobs/topology/pipeline/scenes.ts";

const READY = { type: "Ready", status: "True", reason: "Ready" };
const BUSY = { type: "Ready", status: "False", severity: "Info", reason: "Creating" };
const FAILING = { type: "Ready", status: "False", severity: "Warning", reason: "Retrying" };

const is = (ready: object, fields: object = {}, ...others: object[]) => ({
  status: { conditions: [ready, ...others], ...fields },
});
const failsWith = (message: string) => is({ ...FAILING, message });

describe("a change in a report", () => {
  it.each([
    ["readiness", is(BUSY), is(READY)],
    ["a version", is(READY, { version: "v1.33.10" }), is(READY, { version: "v1.33.11" })],
    ["replicas, while scaling", is(BUSY, { replicas: 1 }), is(BUSY, { replicas: 2 })],
    ["replicas, while failing", is(FAILING, { replicas: 3 }), is(FAILING, { replicas: 2 })],
    ["the generation", is(READY, { observedGeneration: 1 }), is(READY, { observedGeneration: 2 })],
    ["the reason", is(BUSY), is({ ...BUSY, reason: "Paused" })],
    ["the cause of a failure", failsWith("QuotaExceeded"), failsWith("ScopeLocked")],
    ["another condition's failure", is(BUSY), is(BUSY, {}, { ...FAILING, type: "EtcdHealthy" })],
    ["a ready object's lists", is(READY, { zones: ["1"] }), is(READY, { zones: ["1", "2"] })],
    ["a ready object's spec", is(READY), { ...is(READY), spec: { host: "api" } }],
    ["a status without conditions", { status: { zones: [] } }, { status: { zones: ["1"] } }],
  ])("is meaningful for %s", (_, before, after) => {
    expect(isMeaningfulChange(before, after)).toBe(true);
  });

  it.each([
    ["nothing", is(READY, { a: 1, b: 2 }), is(READY, { b: 2, c: undefined, a: 1 })],
    ["a timestamp", is(READY), is(READY, { lastProbeTime: "2026-01-01T00:00:05.123Z" })],
    ["a count of polls", is(BUSY, { polls: 1 }), is(BUSY, { polls: 2 })],
    ["progress", is({ ...BUSY, message: "vnet" }), is({ ...BUSY, message: "subnets" })],
    ["a finished part", is(BUSY), is(BUSY, {}, { ...READY, type: "VNetReady" })],
    ["open operations", is(FAILING, { operations: ["a"] }), is(FAILING, { operations: ["b"] })],
    [
      "a retry's request id, time and port",
      failsWith("busy at 10:00:01 on port 50312 (request id 0f8fad5b-d9cb-469f-a165-70867728950e)"),
      failsWith("busy at 10:00:09 on port 50377 (request id 7c9e6679-7425-40de-944b-e07fc1f90ae7)"),
    ],
  ])("is not meaningful for %s", (_, before, after) => {
    expect(isMeaningfulChange(before, after)).toBe(false);
  });
});

async function control(world: World, owner, object) {
  const { apiVersion, kind, metadata } = await world.api.get(owner);
  const { name, uid } = metadata;
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  await world.api.patch(object, { metadata: { ownerReferences } });
}

async function messagesDuring(world: World, duration: number) {
  const mark = world.bus.sent.length;
  await world.pass(duration);
  return world.bus.sent.slice(mark);
}

it("wakes the controlling owner at once for a new version, and not for the same one", async () => {
  const world = new World({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
  let gitVersion = "v1.33.4";
  world.hosts.set(KUBE_HOST, async () => ({
    status: 200,
    body: JSON.stringify({ gitVersion }),
  }));
  const [kubeconfig, owned] = workloadCluster();
  await applied(world, cluster(), kubeconfig, owned);
  await control(world, cluster(), owned);
  await world.settle();
  const ownersSteps = async () => {
    await world.api.reconcile(owned);
    const sent = await messagesDuring(world, SECOND);
    return sent.filter(({ body }) => body.key.kind === "Cluster");
  };

  expect(await ownersSteps()).toEqual([]);
  gitVersion = "v1.34.0";
  expect(await ownersSteps()).toMatchObject([{ queue: "update-status" }]);
  expect((await world.api.get(owned)).status.version).toBe(gitVersion);
});

it("lets a failing object keep its backoff, and its watcher rest", async () => {
  const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
  world.azure.addFault({ kind: "error", status: 500, path: "/virtualNetworks/", times: "always" });
  await world.api.apply(cluster(), azureCluster());
  await world.pass(HOUR);

  const sent = await messagesDuring(world, HOUR);

  expect((await world.api.condition(cluster()))?.message).toContain("request id");
  expect(new Set(sent.map(({ queue }) => queue))).toEqual(new Set(["vnet", "update-status"]));
  expect(sent.length / 2).toBeLessThanOrEqual(HOUR / (world.settings.timing.retryMax / 2) + 1);
});

it("stops two objects that control each other, even if each run fails differently", async () => {
  const world = new World({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
  let message = "refused";
  world.hosts.set(KUBE_HOST, async () => {
    message += "!";
    return { status: 403, body: JSON.stringify({ kind: "Status", message }) };
  });
  const [a, b] = ["a", "b"].map((name) => workloadCluster(undefined, {}, name));
  await applied(world, ...a, ...b);
  await control(world, a[1], b[1]);
  await control(world, b[1], a[1]);

  await world.settle(MINUTE);

  expect((await world.api.condition(a[1]))?.message).toContain("refused!!!!!");
  expect(await messagesDuring(world, HOUR)).toEqual([]);
});

it.each([
  ["an AzureCluster", 1, 42, async () => applied(await World.withIdentity(), azureCluster())],
  ["a Cluster from a class", 2, 80, () => provisioned()],
])("builds %s in few messages, and idles at 2 per object and resync", async (...row) => {
  const [, objects, ceiling, build] = row;
  const world = await build();
  expect(world.bus.sent.length).toBeLessThanOrEqual(ceiling);

  const { resync } = world.settings.timing;
  await world.pass(resync);
  expect((await messagesDuring(world, 3 * resync)).length).toBeLessThanOrEqual(2 * objects * 3);
});

it("announces a retry that succeeds, even after a circle of wake-ups was stopped", async () => {
  const world = new World({ SLIPWAY_RESYNC_INTERVAL: "1000h" });
  let answer = async () => ({ status: 200, body: JSON.stringify({ gitVersion: "v1.34.0" }) });
  const healthy = answer;
  world.hosts.set(KUBE_HOST, () => answer());
  const [a, b] = ["a", "b"].map((name) => workloadCluster(undefined, {}, name));
  await applied(world, ...a, ...b);
  await control(world, a[1], b[1]);
  await control(world, b[1], a[1]);
  await world.settle();
  let message = "busy";
  answer = async () => {
    message += "!";
    return { status: 503, body: JSON.stringify({ kind: "Status", message }) };
  };
  await world.api.reconcile(a[1]);
  await world.pass(SECOND);

  answer = healthy;
  const sent = await messagesDuring(world, HOUR);

  const notices = sent.filter(({ queue }) => queue === "wake-dependents");
  expect(new Set(notices.map(({ body }) => body.key.name))).toEqual(new Set(["a", "b"]));
});
