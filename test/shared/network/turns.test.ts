import { expect, it } from "vitest";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster } from "../../support/manifests.ts";
import type { World } from "../../support/world.ts";
import { applied, built, demo } from "./scenes.ts";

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
  expect(world.logs.join()).toContain("first in line");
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
