import { expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import type { Manifest } from "../../../support/api-client.ts";
import { azureCluster } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { built as builtShoot, infra } from "../../jobs/gardener/shoots.ts";
import { applied, built, demo, reconciled } from "./scenes.ts";

const refusals = (world: World) => world.requestsSince().filter(({ status }) => status === 429);

/** Has every reply say that so few tokens are left, as when other instances spend them. */
function leaveOnly(world: World, tokens: number) {
  world.intercept = async ({ target }, proceed) => {
    const reply = await proceed();
    if (target !== "arm") return reply;
    const { headers } = reply as { headers: Record<string, string> };
    headers["x-ms-ratelimit-remaining-subscription-reads"] = String(tokens);
    return reply;
  };
}

it("builds more networks than ARM's budget covers, and is refused nothing", async () => {
  const fleet = Array.from({ length: 35 }, (_, index) => azureCluster(`fleet-${index}`));
  const world = await built(...fleet);

  expect(refusals(world)).toEqual([]);
  expect(world.writesSince()).toHaveLength(35 * 11);
  for (const cluster of fleet) expect(await world.api.isReady(cluster)).toBe(true);
  expect(world.logs.join()).toContain("queued for ARM's request budget");
  expect(world.logs.join()).not.toContain('"level":"warn"');
});

it("keeps a ready network ready, and its status unwritten, while it waits its turn", async () => {
  const world = await built(demo);
  const before = await world.api.get(demo);
  const mark = world.requestsSince().length;
  leaveOnly(world, 0);
  await world.api.reconcile(demo);
  await world.settle();

  expect((await world.api.runs(demo))[0]?.trigger).toBe("FollowUp");
  expect(world.requestsSince(mark)).toHaveLength(9);
  expect(await world.api.get(demo)).toEqual(before);
});

it("finishes a network, a resync and a deletion though the budget never recovers", async () => {
  const world = await built();
  leaveOnly(world, 0);
  expect(await applied(world, demo)).toHaveLength(11);

  await world.portal.edit("demo-public-lb", (lb) => (lb.properties.loadBalancingRules = []));
  await world.pass(12 * MINUTE);
  expect(world.portal.find("demo-public-lb").properties.loadBalancingRules).not.toEqual([]);

  await world.api.delete(demo);
  await world.settle();
  expect(world.portal.names()).toEqual([]);
});

it("does not claim that an edit is in place before its turn has come", async () => {
  const world = await built(demo);
  leaveOnly(world, 0);
  await world.api.patch(demo, { spec: { additionalTags: { team: "blue" } } });
  await world.until(() => world.api.isReady(demo));

  expect(world.portal.find("demo-public-lb").tags.team).toBe("blue");
});

/** Asks for something, and stops at the end of the run that it starts. */
async function nextRun(world: World, object: Manifest, ask: () => Promise<unknown>) {
  const [{ id }] = await world.api.runs(object);
  await ask();
  await world.until(async () => (await world.api.runs(object))[0].id !== id);
  return (await world.api.runs(object))[0];
}

async function withStolenLoadBalancer() {
  const world = await built(demo);
  const { id, location, sku } = world.portal.find("demo-public-lb");
  await world.portal.delete("demo-public-lb");
  await world.portal.put(id, { location, sku, properties: {} });
  await world.pass(MINUTE);
  await reconciled(world);
  leaveOnly(world, 0);
  return world;
}

it("keeps a failed network failed, and its status unwritten, while it waits its turn", async () => {
  const world = await withStolenLoadBalancer();
  expect(await world.api.condition(demo, "Ready")).toMatchObject({ reason: "NotOwned" });
  const before = await world.api.get(demo);

  const run = await nextRun(world, demo, () => world.api.reconcile(demo));
  expect(run.phases.at(-1).message).toContain("queued for ARM's request budget");
  await world.pass(22 * MINUTE);
  expect(await world.api.get(demo)).toEqual(before);
});

it("blames an edit for no earlier failure, and does not call it ready, before its turn", async () => {
  const world = await withStolenLoadBalancer();
  const spec = { failureDomains: { 1: { controlPlane: false } } };
  await nextRun(world, demo, () => world.api.patch(demo, { spec }));
  expect(await world.api.condition(demo, "Ready")).toMatchObject({
    status: "False",
    severity: "Info",
  });

  await world.settle();
  expect(await world.api.condition(demo, "Ready")).toMatchObject({ reason: "NotOwned" });
});

it("records a run that read only part of the network as waiting", async () => {
  const world = await built(demo);
  leaveOnly(world, 0);
  expect(await nextRun(world, demo, () => world.api.reconcile(demo))).toMatchObject({
    outcome: "Waiting",
  });
  await world.settle();
  expect((await world.api.runs(demo))[0].outcome).toBe("Succeeded");
});

it("tells Gardener that a reconcile has succeeded only once Azure has been read", async () => {
  const world = await builtShoot();
  const state = async () => (await world.api.get(infra)).status.lastOperation.state;
  leaveOnly(world, 0);
  const metadata = { annotations: { "gardener.cloud/operation": "reconcile" } };
  await nextRun(world, infra, () => world.api.patch(infra, { metadata }));
  expect(await state()).toBe("Processing");

  await world.until(async () => (await state()) === "Succeeded");
  const mark = world.requestsSince().length;
  await world.settle();
  expect(world.requestsSince(mark)).toEqual([]);
});
