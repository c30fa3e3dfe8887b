import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { ADDON_LABELS, usualAddons } from "../../../bench/usual-addons.ts";
import { aksCluster, worldWithAks } from "../../../support/aks.ts";
import { wholeCluster, worldWithMachines } from "../../../support/machines.ts";
import { azureCluster } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { healthCheck } from "../../jobs/machines/health/healing-cluster.ts";
import { clusterOf, shape } from "../../jobs/topology/pipeline/scenes.ts";
import { cold, isCurrent, timed, warmingAtRest } from "./cold-world.ts";

// Each limit is the time with no cold start, plus less than two of these.
const COLD_START = 120;
const ONE = COLD_START + 30;

const demo = azureCluster();

it("builds, scales and deletes a cluster with one cold start each, and rests with none", async () => {
  const world = await worldWithMachines({}, cold(COLD_START));
  const { api } = world;
  const whole = wholeCluster({ labels: ADDON_LABELS });
  const has = async (workers: number) =>
    (await api.get(whole.deployment)).status?.readyReplicas === workers;
  await api.apply(...usualAddons());

  const build = () => api.apply(...whole, healthCheck());
  const isBuilt = async () => (await isCurrent(world, whole.cluster)) && has(1);
  expect(await timed(world, build, isBuilt)).toBeLessThan(150 + ONE);
  expect(world.bus.warmUps.length).toBeLessThanOrEqual(800);
  expect(await warmingAtRest(world)).toEqual([]);

  const scale = () => api.patch(whole.deployment, { spec: { replicas: 2 } });
  expect(await timed(world, scale, () => has(2))).toBeLessThan(57 + ONE);

  const isGone = async () => !(await api.get(whole.cluster));
  expect(await timed(world, () => api.delete(whole.cluster), isGone)).toBeLessThan(210 + ONE);
  expect(world.logs.filter((line) => /TimedOut|stuck/.test(line))).toEqual([]);
});

it("builds and deletes an AKS cluster with one cold start each, and rests with none", async () => {
  const world = await worldWithAks({}, cold(COLD_START));
  const aks = aksCluster();
  const isBuilt = () => isCurrent(world, aks.cluster);

  expect(await timed(world, () => world.api.apply(...aks), isBuilt)).toBeLessThan(300 + ONE);
  expect(await warmingAtRest(world)).toEqual([]);

  const isGone = async () => !(await world.api.get(aks.cluster));
  expect(await timed(world, () => world.api.delete(aks.cluster), isGone)).toBeLessThan(340 + ONE);
});

it("builds a Cluster's network from a class with one cold start", async () => {
  const world = await World.withIdentity({}, cold(COLD_START));
  const { api } = world;
  await api.apply(...Object.values(shape()));
  const isBuilt = async () => (await api.get(clusterOf())).status?.infrastructureReady;

  expect(await timed(world, () => api.apply(clusterOf()), isBuilt)).toBeLessThan(40 + ONE);
  expect(await warmingAtRest(world)).toEqual([]);
});

it("edits a network with one cold start, and repairs drift with one after the queue that tells of it", async () => {
  const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "1000h" }, cold(COLD_START));
  const { api, portal } = world;
  await api.apply(demo);
  const edit = () => api.patch(demo, { spec: { additionalTags: { team: "a" } } });
  expect(await timed(world, edit, () => isCurrent(world, demo))).toBeLessThan(7 + ONE);

  world.subscribeToEvents();
  const drift = () => portal.edit("demo-node-nsg", (group) => (group.tags.team = "b"));
  const isRepaired = () => portal.find("demo-node-nsg").tags.team === "a";
  expect(await timed(world, drift, isRepaired)).toBeLessThan(COLD_START + ONE);
});

it("warms the repair's functions together when a resync finds drift", async () => {
  const world = await World.withIdentity({}, cold(COLD_START));
  await world.api.apply(demo);
  await world.pass(15 * MINUTE);
  await world.portal.delete("demo");
  const mark = world.writesSince().length;
  await world.until(() => world.writesSince().length > mark);
  const began = world.clock.now();
  await world.until(() => world.writesSince().length >= mark + 11);

  expect(world.clock.now() - began).toBeLessThan((40 + ONE) * SECOND);
});

it("sends each function three warm-ups a minute, however many objects need it", async () => {
  const world = await World.withIdentity({}, cold(3));
  const crowd = Array.from({ length: 8 }, (_, index) => azureCluster(`crowd-${index}`));
  const began = world.clock.now();
  for (const each of crowd) {
    await world.user.apply(each);
    await world.pass(5 * SECOND);
  }
  await world.settle();

  const { warmUps } = world.bus;
  const minutes = (Math.max(...warmUps.map(({ at }) => at)) - began) / MINUTE;
  expect(minutes).toBeLessThanOrEqual(3);
  for (const queue of new Set(warmUps.map((each) => each.queue))) {
    const count = warmUps.filter((each) => each.queue === queue).length;
    expect(count, queue).toBeLessThanOrEqual(3 * minutes + 2);
  }
  expect(await world.api.isReady(crowd.at(-1)!)).toBe(true);
});

describe("with every function warm, a network is built as fast if warm-ups", () => {
  const faults: Record<string, (world: World) => unknown> = {
    "are lost": (world) => (world.bus.warmUpCopies = () => []),
    "come three times": (world) => (world.bus.warmUpCopies = () => [0, 0, 500]),
    "cannot be sent": (world) =>
      (world.interceptWarming = ({ target }, proceed) =>
        target === "bus" ? Promise.reject(new Error("the bus is down")) : proceed()),
    "cannot be recorded": (world) =>
      (world.interceptWarming = () => Promise.reject(new Error("the table is down"))),
    hang: (world) => (world.interceptWarming = () => new Promise(() => {})),
  };

  it.each(Object.keys(faults))("%s", async (fault) => {
    const world = await World.withIdentity();
    faults[fault]!(world);
    const isBuilt = () => isCurrent(world, demo);

    expect(await timed(world, () => world.api.apply(demo), isBuilt)).toBeLessThanOrEqual(27.5);
    expect(world.writesSince()).toHaveLength(11);
    expect(world.bus.deadLetters).toEqual([]);
    expect(world.logs.filter((line) => line.includes("warm-ups")).length).toBeLessThanOrEqual(3);
  });
});

it("builds a network with no warm-ups and the longest cold starts, with no timeout or alarm", async () => {
  const world = await World.withIdentity({ SLIPWAY_WARM_UPS: "false" }, cold(COLD_START));
  await world.api.apply(demo);
  await world.until(() => world.api.isReady(demo), 90 * MINUTE);

  expect(world.logs.filter((line) => /TimedOut|"warn"/.test(line))).toEqual([]);
  expect(world.writesSince()).toHaveLength(11);
});
