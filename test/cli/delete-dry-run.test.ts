import { describe, expect, test } from "vitest";
import { remove } from "../../cli/delete/remove.ts";
import { targetsNamed } from "../../cli/delete/targets.ts";
import type { Manifest } from "../../shared/model/object.ts";
import { MINUTE } from "../../shared/runtime/clock.ts";
import * as shoots from "../shared/jobs/gardener/shoots.ts";
import {
  addHub,
  addMachine,
  addPeering,
  applied,
  built,
  demo,
  inHub,
  location,
} from "../shared/azure/reconcile/scenes.ts";
import { emptyDisk } from "../infra/local/arm/machines.ts";
import { azureCluster, cluster, groupId, networkId } from "../support/manifests.ts";
import type { World } from "../support/world.ts";
import { commandIn } from "./command.ts";

const DISK = `${groupId("demo")}/providers/Microsoft.Compute/disks/data`;
const owned = [cluster(), azureCluster("demo", {}, { annotations: {} })];

async function dryRun(world: World, words: string, flags: object = {}) {
  const { client, terminal, lines } = commandIn(world);
  const targets = await targetsNamed(words.split(" "), {});
  await remove(client, targets, { dryRun: true, ...flags }, terminal);
  return lines.join("\n");
}

function internalLoadBalancer(world: World, group: string, subnet: string) {
  const frontend = { name: "one", properties: { subnet: { id: world.portal.find(subnet).id } } };
  return world.portal.put(networkId(group, "loadBalancers/internal"), {
    location,
    properties: { frontendIPConfigurations: [frontend] },
  });
}

async function after(world: Promise<World>, change: (world: World) => Promise<unknown>) {
  await change(await world);
  return world;
}

describe("a deletion does what its dry run said", () => {
  test.each<[string, Manifest, () => Promise<World>]>([
    ["for a Cluster", cluster(), () => built(...owned)],
    ["beside a disk", demo, () => after(built(demo), (w) => w.portal.put(DISK, emptyDisk))],
    ["with someone's peering", demo, () => after(built(demo), addPeering)],
    [
      "with a machine",
      demo,
      () => after(built(demo), (w) => addMachine(w, "demo", "demo-node-subnet")),
    ],
    [
      "with someone's frontend in a subnet",
      demo,
      () => after(built(demo), (w) => internalLoadBalancer(w, "demo", "demo-node-subnet")),
    ],
    [
      "in a borrowed VNet",
      demo,
      () =>
        after(after(built(), addHub), (w) =>
          applied(w, inHub("demo", { name: "mine", cidrBlocks: ["10.5.0.0/16"] })),
        ),
    ],
    [
      "for a shoot that left a load balancer",
      shoots.infra,
      () =>
        after(shoots.built(shoots.IN_HUB), (w) =>
          internalLoadBalancer(w, shoots.SHOOT, `${shoots.SHOOT}-nodes`),
        ),
    ],
  ])("%s", async (_, object, arrange) => {
    const world = await arrange();
    const ids = () => world.azure.resources().map(({ id }) => id);
    const before = ids();
    const writes: string[] = [];
    world.intercept = (effect, proceed) => {
      if (effect.writes) writes.push(effect.label);
      return proceed();
    };

    const { body } = await world.api.request("POST", "/plan/deletion", { items: [object] });
    expect(writes).toEqual([]);
    await world.api.delete(object);
    await world.pass(10 * MINUTE);

    const { resources } = body.networks[0];
    const said = (wanted: string) =>
      resources.filter(({ action }) => action === wanted).map(({ id }) => id);
    const left = ids();
    expect(resources.length).toBeGreaterThan(5);
    expect(said("delete").sort()).toEqual(before.filter((id) => !left.includes(id)).sort());
    expect(left).toEqual(expect.arrayContaining([...said("keep"), ...said("block")]));
    expect((await world.api.get(object)) !== undefined).toBe(said("block").length > 0);
  });
});

test("it lists what would go and stay, once for a Cluster named with its AzureCluster", async () => {
  const world = await built(...owned);
  await world.portal.put(DISK, emptyDisk);

  const output = await dryRun(world, "cluster/demo azurecluster/demo");

  expect(output).toContain("\n- delete virtualNetworks/demo-vnet in demo\n");
  expect(output).toMatch(/\n {2}keep resourceGroups\/demo for the sake of .*disks\/data\n/);
  expect(output).toMatch(/\nIn Azure: 10 to delete, 1 to keep, 0 blocked.$/);
});

test("it names the machines that would block, unless --orphan keeps everything", async () => {
  const world = await built(...owned);
  await addMachine(world, "demo", "demo-node-subnet");

  expect(await dryRun(world, "cluster demo")).toMatch(/\nBlocked: InUseByMachines: .*vm-nic/);
  expect(await dryRun(world, "cluster demo", { orphan: true })).toMatch(
    /\nIn Azure: 0 to delete, 11 to keep, 0 blocked.$/,
  );
});

test("it lists nothing for a Cluster whose AzureCluster another keeps", async () => {
  const world = await built(...owned, cluster("other", {}, "demo"));

  expect(await dryRun(world, "cluster other")).not.toContain("In Azure");
  expect(await dryRun(world, "cluster other demo")).toContain("11 to delete");
});

test("it tells of a pause, and fails where the API would refuse", async () => {
  const world = await built(...owned);
  await world.api.patch(cluster(), { spec: { paused: true } });
  expect(await dryRun(world, "cluster demo")).toMatch(/\nBlocked: Paused: /);

  await world.api.annotate(demo, { "slipway.dev/deletion-policy": "protect" });
  await expect(dryRun(world, "cluster demo")).rejects.toThrow(/AzureCluster .* is protected/);
});

test("a request that names no stored object is refused", async () => {
  const { api } = await built();
  const plan = (body: object) => api.request("POST", "/plan/deletion", body);

  expect((await plan({ items: [demo] })).status).toBe(404);
  expect((await plan({ items: [{ kind: "Cluster" }] })).body.message).toContain("apiVersion");
});
