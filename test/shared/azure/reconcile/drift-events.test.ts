import { describe, expect, it } from "vitest";
import { MalformedMessageError } from "../../../../shared/bus/messages.ts";
import { RESOURCE_EVENTS } from "../../../../shared/azure/drift-events.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster, groupId, networkId } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

const WRITE = "Microsoft.Resources.ResourceWriteSuccess";
const NSG = networkId("demo", "networkSecurityGroups/demo-controlplane-nsg");
const VNET = networkId("demo", "virtualNetworks/demo-vnet");
const demo = azureCluster();

/** No resync comes within a test, so only an event can start a run. */
async function built({ subscribed = false } = {}) {
  const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "24h" });
  if (subscribed) world.subscribeToEvents();
  await world.api.apply(demo);
  await world.settle();
  await world.pass(MINUTE);
  return world;
}

const now = (world: World) => new Date(world.clock.now()).toISOString();
const gridEvent = (world: World, id: string, eventType = WRITE) => ({
  eventType,
  eventTime: now(world),
  subject: id,
  data: { resourceUri: id, correlationId: "someone-else" },
});
const rules = (world: World) =>
  world.portal
    .find(NSG)
    .properties.securityRules.map(({ name }: { name: string }) => name)
    .sort();
const dropRule = (world: World) =>
  world.portal.edit(NSG, ({ properties }) => properties.securityRules.pop());

/** Every full run reads the group once. */
const fullRunsSince = (world: World, mark: number) =>
  world
    .requestsSince(mark)
    .filter(({ method, path }) => method === "GET" && /resourcegroups\/demo$/i.test(path)).length;

async function runsAfter(world: World, ...bodies: unknown[]) {
  const mark = world.azure.requests().length;
  for (const body of bodies) await world.bus.send(RESOURCE_EVENTS, body);
  await world.settle();
  return fullRunsSince(world, mark);
}

describe("a rule removed by hand", () => {
  it.each<[string, (world: World) => unknown]>([
    ["in Event Grid's schema", (world) => gridEvent(world, NSG)],
    [
      "in the CloudEvents schema",
      (world) => ({ specversion: "1.0", type: WRITE, time: now(world), subject: NSG, data: {} }),
    ],
    ["in a batch", (world) => [gridEvent(world, groupId("other")), gridEvent(world, NSG)]],
    ["with an upper-cased id", (world) => gridEvent(world, NSG.toUpperCase())],
    ["about the rule", (world) => gridEvent(world, `${NSG}/securityRules/allow_apiserver`)],
    ["about a subnet", (world) => gridEvent(world, `${VNET}/subnets/demo-node-subnet`)],
    [
      "about tags",
      (world) => gridEvent(world, `${groupId("demo")}/providers/Microsoft.Resources/tags/default`),
    ],
    ["with no time and no data", () => ({ eventType: WRITE, subject: NSG })],
  ])("is put back after an event %s", async (_, eventFor) => {
    const world = await built();
    const before = rules(world);
    await dropRule(world);
    await world.pass(MINUTE);
    expect(rules(world)).not.toEqual(before);

    expect(await runsAfter(world, eventFor(world))).toBe(1);
    expect(rules(world)).toEqual(before);
  });
});

describe("with Azure's events subscribed to", () => {
  it("Slipway's own writes start no run", async () => {
    const [quiet, subscribed] = [await built(), await built({ subscribed: true })];

    expect(subscribed.bus.sent.filter(({ queue }) => queue === RESOURCE_EVENTS)).toHaveLength(11);
    expect(await subscribed.api.runs(demo)).toHaveLength((await quiet.api.runs(demo)).length);
    expect(fullRunsSince(subscribed, 0)).toBe(fullRunsSince(quiet, 0));
  });

  it.each(["demo-public-lb", "demo-node-subnet", "demo"])(
    "a deleted %s is rebuilt",
    async (name) => {
      const world = await built({ subscribed: true });
      const before = world.portal.names();

      await world.portal.delete(name);
      await world.settle();

      expect(world.portal.names()).toEqual(before);
      expect(await world.api.isReady(demo)).toBe(true);
    },
  );

  it("a change that a run has already read past is not lost", async () => {
    const world = await built({ subscribed: true });
    const before = rules(world);
    let resume: (() => void) | undefined;
    world.intercept = async ({ label }, proceed) => {
      if (!resume && label.endsWith("demo-public-lb")) await new Promise<void>((r) => (resume = r));
      return proceed();
    };
    await world.api.reconcile(demo);
    await world.until(() => resume);

    await dropRule(world);
    await world.pass(SECOND);
    resume!();
    await world.settle();

    expect(rules(world)).toEqual(before);
  });
});

it("a deleted group that is not Slipway's wakes whoever had resources in it", async () => {
  const world = await World.withIdentity({ SLIPWAY_RESYNC_INTERVAL: "24h" });
  await world.portal.put(groupId("demo"), { location: "westeurope" });
  await world.api.apply(demo);
  await world.settle();
  await world.portal.delete("demo");

  const deleted = "Microsoft.Resources.ResourceDeleteSuccess";
  await world.bus.send(RESOURCE_EVENTS, gridEvent(world, groupId("demo"), deleted));
  await world.pass(1000);

  expect(await world.api.condition(demo)).toMatchObject({ status: "False", reason: "NotFound" });
});

it("a burst of a hundred events shares at most two runs, which repair everything", async () => {
  const world = await built();
  const before = { rules: rules(world), names: world.portal.names() };
  await dropRule(world);
  await world.portal.delete("demo-public-lb");
  const burst = Array.from({ length: 100 }, () => gridEvent(world, NSG));

  expect(await runsAfter(world, ...burst)).toBeLessThanOrEqual(2);
  expect({ rules: rules(world), names: world.portal.names() }).toEqual(before);
});

it("an event about a change that a later run has seen starts no other", async () => {
  const world = await built();
  const late = gridEvent(world, NSG);
  await world.pass(MINUTE);
  await world.api.reconcile(demo);
  await world.settle();

  expect(await runsAfter(world, late)).toBe(0);
});

it.each([
  [NSG, "Microsoft.Resources.ResourceWriteFailure"],
  [NSG, "Microsoft.Resources.ResourceActionSuccess"],
  [networkId("demo", "networkSecurityGroups/theirs"), WRITE],
  [groupId("other"), WRITE],
  ["/subscriptions/s/providers/Microsoft.Authorization/roleAssignments/a", WRITE],
  ["not an id", WRITE],
])("an event about %s of type %s is ignored", async (id, type) => {
  const world = await built();
  expect(await runsAfter(world, gridEvent(world, id, type))).toBe(0);
  expect(world.bus.deadLetters).toEqual([]);
});

describe("a malformed event", () => {
  it.each([
    ["text", "expected object"],
    [{ subject: NSG }, "needs eventType or type"],
    [{ eventType: WRITE }, "needs a subject"],
    [{ eventType: WRITE, subject: 7 }, "subject:"],
  ])("%j is rejected with the reason", async (body, reason) => {
    const world = new World();
    await runsAfter(world, body);

    const [error] = world.bus.deadLetters.map((letter) => letter.error);
    expect(error).toBeInstanceOf(MalformedMessageError);
    expect(String(error)).toContain(reason);
  });

  it("does not hide the rest of its batch", async () => {
    const world = await built();
    const before = rules(world);
    await dropRule(world);

    await runsAfter(world, [{}, gridEvent(world, NSG)]);

    expect(rules(world)).toEqual(before);
    expect(world.bus.deadLetters).toHaveLength(1);
  });
});
