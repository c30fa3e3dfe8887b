import { describe, expect, it } from "vitest";
import { COMMANDS } from "../../../../../shared/api/commands/command.ts";
import { RESOURCE_EVENTS } from "../../../../../shared/azure/drift-events.ts";
import { MINUTE, SECOND } from "../../../../../shared/runtime/clock.ts";
import { azureCluster, groupId, identity } from "../../../../support/manifests.ts";
import { AZURE_LATENCY, type PlatformOptions } from "../../../../support/platform.ts";
import { World } from "../../../../support/world.ts";
import { gate, GATE, PAUSE, rollout, Shop } from "../../../jobs/rollout/scenes.ts";
import { addHub, applied, built, demo, inHub } from "../scenes.ts";

const ON_AZURE: PlatformOptions = { latency: AZURE_LATENCY, maxConcurrentCalls: 16 };

function networks(count: number, prefix = "crowd") {
  return Array.from({ length: count }, (_, index) => azureCluster(`${prefix}-${index}`));
}

const refusals = (world: World) => world.requestsSince().filter(({ status }) => status === 429);

async function timeUntil(world: World, condition: () => unknown) {
  const began = world.clock.now();
  await world.until(condition, MINUTE);
  return world.clock.now() - began;
}

/** Changes what the last phase looks after. Resolves with the event, which has not been delivered. */
async function drift(world: World) {
  const events: object[] = [];
  world.azure.onResourceEvent((event) => void events.push(event));
  await world.portal.edit("demo-public-lb", (lb) => (lb.properties.loadBalancingRules = []));
  await world.until(() => events.length > 0);
  return events[0]!;
}

async function timeRepair(world: World, event: object) {
  const mark = world.requestsSince().length;
  await world.bus.send(RESOURCE_EVENTS, event);
  return timeUntil(world, () => world.writesSince(mark).includes("PUT demo-public-lb"));
}

/** Spends the reads of Slipway's identity, until too few are left for anything but a repair. */
async function spendAllButReserve({ azure }: World) {
  const request = {
    method: "GET",
    url: `${groupId("demo")}?api-version=2021-04-01`,
    headers: { authorization: `Bearer ${azure.issueToken(identity().spec.clientID)}` },
  };
  for (let left = Infinity; left > 25;) {
    const { headers } = await azure.handle(request);
    left = Number(headers["x-ms-ratelimit-remaining-subscription-reads"]);
  }
}

describe("a repair of drift", () => {
  it.for([
    ["its own", demo],
    ["someone else's", inHub()],
  ] as const)("uses the reserve, for a network in %s VNet", async ([, network]) => {
    const world = await built();
    await addHub(world);
    await applied(world, network);
    const event = await drift(world);
    await spendAllButReserve(world);

    expect(await timeRepair(world, event)).toBe(0);
  });

  it("does not wait for ARM's budget behind creates", async () => {
    const world = await built(demo);
    const event = await drift(world);
    await world.api.apply(...networks(30));
    await world.pass(2 * SECOND);

    expect(world.logs.join()).toContain("queued for ARM's request budget");
    expect(await timeRepair(world, event)).toBeLessThan(SECOND);
    expect(refusals(world)).toEqual([]);
  });

  it("is hardly slower behind creates, when requests take time and calls are limited", async () => {
    const world = await World.withIdentity({}, { platform: ON_AZURE });
    await applied(world, demo);
    const alone = await timeRepair(world, await drift(world));
    await world.settle();

    const event = await drift(world);
    await world.api.apply(...networks(50));
    expect(await timeRepair(world, event)).toBeLessThan(alone + 1.5 * SECOND);
    await world.pass(25 * SECOND);
    expect(refusals(world)).toEqual([]);
  });
});

it("builds a network while others are woken without end, and is refused nothing", async () => {
  const woken = networks(8, "woken");
  const world = await built(...woken);
  const began = world.clock.now();
  const wakeAll = async () => {
    for (const network of woken) await world.api.reconcile(network);
    await world.pass(2 * SECOND);
  };
  // Their reads alone come to more than ARM's refill.
  while (!world.logs.join().includes("queued for ARM's request budget")) await wakeAll();

  await world.api.apply(demo);
  while (!(await world.api.isReady(demo)) && world.clock.now() < began + 2 * MINUTE) {
    await wakeAll();
  }
  expect(await world.api.isReady(demo)).toBe(true);
  expect(refusals(world)).toEqual([]);
});

describe("an abort behind 50 apply commands", () => {
  async function crowdedRelease() {
    const manifest = rollout({ steps: [{ setWeight: 20 }, PAUSE], analysis: GATE });
    const shop = new Shop(manifest, {}, { platform: ON_AZURE });
    await shop.deploy(identity(), gate({ interval: "1s" }));
    await shop.pausedOn("v2");
    expect(shop.workload.weights()).toEqual([80, 20]);
    for (const object of networks(50)) {
      await shop.world.bus.send(COMMANDS, { format: 1, action: "apply", object });
    }
    return shop;
  }

  const abortBy = {
    HTTP: (shop: Shop) => shop.steer("abort"),
    "a command": ({ world, manifest: { spec: _spec, ...object } }: Shop) =>
      world.bus.send(COMMANDS, { format: 1, action: "abort", object }),
    async "a failed analysis"({ world, prometheus }: Shop) {
      prometheus.script = [0];
      await world.until(() => prometheus.script.length === 0);
    },
  };

  it.for(Object.entries(abortBy))("by %s reaches the Route in 2 s", async ([, abort]) => {
    const shop = await crowdedRelease();
    await abort(shop);
    const taken = await timeUntil(shop.world, () => shop.workload.weights()[1] === 0);
    expect(taken).toBeLessThan(2 * SECOND);
  });
});
