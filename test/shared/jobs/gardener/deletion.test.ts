import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { networkId } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { addMachine } from "../../azure/reconcile/scenes.ts";
import {
  built,
  HUB,
  IN_HUB,
  infra,
  infrastructure,
  location,
  SHOOT,
  statusIn,
  WITH_NAT,
  WORKERS,
  writesOf,
} from "./shoots.ts";

const NODES = `${SHOOT}-nodes`;
const GATEWAY = `${SHOOT}-nat-gateway`;

/** With a frontend in the shoot's subnet, as a Service's internal load balancer has. */
function addInternalLoadBalancer({ portal }: World, group: string, name: string, tags = {}) {
  const subnet = { id: portal.find(NODES).id };
  const frontendIPConfigurations = [{ name: "service", properties: { subnet } }];
  return portal.put(networkId(group, `loadBalancers/${name}`), {
    location,
    tags,
    sku: { name: "Standard" },
    properties: { frontendIPConfigurations },
  });
}

async function deleting(world: World) {
  const mark = world.requestsSince().length;
  await world.api.delete(infra);
  await world.pass(10 * MINUTE);
  return world.writesSince(mark);
}

describe("a load balancer that the shoot left behind", () => {
  it.each([IN_HUB, WORKERS])("is deleted with the network (%#)", async (networks) => {
    const world = await built(networks);
    await addInternalLoadBalancer(world, SHOOT, "internal");
    await world.portal.put(networkId(SHOOT, `loadBalancers/${SHOOT}`), { location });

    await deleting(world);

    expect(await world.api.get(infra)).toBeUndefined();
    expect(world.portal.names()).toEqual(HUB);
  });

  it.each([
    ["in another group", "hub", {}],
    ["tagged for another shoot", SHOOT, { "gardener-shoot-name": "shoot--x--y" }],
  ])("is not one %s", async (_, group, tags) => {
    const world = await built(IN_HUB);
    await addInternalLoadBalancer(world, group, `${SHOOT}-internal`, tags);

    expect(await deleting(world)).not.toContain(`DELETE ${SHOOT}-internal`);
    expect((await statusIn(world)).lastError.description).toMatch(/-internal/i);
  });

  it("is not one that has neither the shoot's name nor an address in its subnet", async () => {
    const world = await built(IN_HUB);
    await world.portal.put(networkId(SHOOT, "loadBalancers/theirs"), { location });

    await deleting(world);

    expect(world.portal.names()).toEqual([...HUB, SHOOT, "theirs"]);
  });

  it("does not hold up the deletion by being impossible to list", async () => {
    const world = await built(IN_HUB);
    world.azure.addFault({ kind: "error", status: 403, path: "/loadBalancers", times: "always" });

    await deleting(world);

    expect(await world.api.get(infra)).toBeUndefined();
    expect(world.portal.names()).toEqual([...HUB, SHOOT]);
  });

  it("stays, like all the rest, while the shoot has a machine", async () => {
    const world = await built(IN_HUB);
    await addInternalLoadBalancer(world, SHOOT, `${SHOOT}-internal`);
    await addMachine(world, SHOOT, NODES);

    expect(await deleting(world)).toEqual([]);
    expect((await statusIn(world)).lastError).toMatchObject({
      codes: ["ERR_INFRA_DEPENDENCIES"],
      description: expect.stringMatching(/vm-nic/i),
    });

    await world.portal.delete("vm-nic");
    await world.until(async () => !(await world.api.get(infra)));
    expect(world.portal.names()).toEqual(HUB);
  });
});

it("an edit takes the NAT gateway from running machines only once that is confirmed", async () => {
  const world = await built(WITH_NAT);
  await addMachine(world, SHOOT, NODES);
  const mark = world.requestsSince().length;

  await world.api.apply(infrastructure(WORKERS));
  await world.pass(10 * MINUTE);
  expect(world.writesSince(mark)).toEqual([]);
  expect((await world.api.condition(infra))?.message).toMatch(/NAT gateway.*vm-nic/i);

  const skip = { "slipway.dev/skip-machine-check": "true" };
  await writesOf(world, () => world.api.annotate(infra, skip));
  expect(world.portal.names()).not.toContain(GATEWAY);
});
