import { describe, expect, it } from "vitest";
import { wholeCluster, worldWithMachines } from "../../../../support/machines.ts";
import { networkId } from "../../../../support/manifests.ts";
import type { World } from "../../../../support/world.ts";
import { addAddress, addLoadBalancer, addServices, addVolume, BORROWED } from "./scenes.ts";
import { deleted, nodeSubnet, running, service, serviceTags, WITHOUT_ZONES } from "./scenes.ts";

async function dryRun(world: World, { apiVersion, kind, metadata }) {
  const items = [{ apiVersion, kind, metadata }];
  const { status, body } = await world.api.request("POST", "/plan/deletion", { items });
  expect(status, body.message).toBe(200);
  const resources = body.networks.flatMap((each) => each.resources);
  const named = (wanted: string) =>
    resources.filter(({ action }) => action === wanted).map(({ name }) => name);
  return { ...body, resources, named };
}

describe("what the cluster itself made in Azure", () => {
  it("goes, apart from users' addresses and what is another cluster's", async () => {
    const { world, demo, before } = await running({ network: BORROWED });
    const add = (name: string, tags = {}) => addAddress(world, "shared", name, tags);
    await addLoadBalancer(world, "shared", "demo", {
      [service(1)]: await add("ours", serviceTags("demo")),
      [service(2)]: await add("static", { "k8s-azure-dns-label-service": "default/shop" }),
    });
    await add("released", { "kubernetes-cluster-name": "demo", service: "default/old" });
    await add("reserved", { ...serviceTags("demo"), "k8s-azure-service": "" });
    await addLoadBalancer(world, "shared", "other", {
      [service(3)]: await add("theirs", serviceTags("other")),
      [service(4)]: await add("handed-on", serviceTags("demo")),
    });
    await addLoadBalancer(world, "shared", "demo-internal", { byHand: await add("by-hand") });
    await deleted(world, demo.cluster);

    const kept = ["static", "reserved", "other", "theirs", "handed-on", "demo-internal", "by-hand"];
    expect(world.portal.names()).toEqual([...before, ...kept].sort());
  });

  it("goes from the nodes' outbound load balancer, and from our subnet under any cluster name", async () => {
    const networkSpec = { nodeOutboundLB: { frontendIPsCount: 1 } };
    const { world, demo, before } = await running({ network: { networkSpec } });
    const { name } = (await world.api.get(demo.azureCluster)).spec.networkSpec.nodeOutboundLB;
    const properties = await addAddress(world, "demo", "web", serviceTags("demo"));
    await world.portal.edit(networkId("demo", `loadBalancers/${name}`), (body) =>
      body.properties.frontendIPConfigurations.push({ name: service(1), properties }),
    );
    const subnet = nodeSubnet(world);
    await addLoadBalancer(world, "demo", "kubernetes-internal", { [service(2)]: { subnet } });
    // It keeps the group, so that each resource needs a request of its own.
    await addAddress(world, "demo", "static");
    const mark = world.requestsSince().length;
    await deleted(world, demo.cluster);

    expect(world.portal.names()).toEqual([...before, "demo", "static"].sort());
    const deletes = world.requestsSince(mark).filter(({ method }) => method === "DELETE");
    expect(deletes.filter(({ status }) => status >= 400)).toEqual([]);
  });

  it("stays with machines off", async () => {
    const world = await worldWithMachines({ SLIPWAY_MACHINES: "false" });
    const demo = wholeCluster();
    await world.api.apply(...demo);
    await world.settle();
    const address = await addAddress(world, "demo", "web", serviceTags("demo"));
    await addLoadBalancer(world, "demo", "demo", { [service(1)]: address });
    await deleted(world, demo.cluster);
    expect(world.portal.names()).toEqual(["cloud-provider", "demo", "demo", "identities", "web"]);
  });

  it("stays if it is a volume's disk, with its group, as a dry run and an event say", async () => {
    const { world, demo, before } = await running({ workers: 2 });
    await addServices(world, "demo");
    await addVolume(world, "demo");
    const [mark, all] = [world.requestsSince().length, world.azure.resources()];
    const plan = await dryRun(world, demo.cluster);
    expect(world.writesSince(mark)).toEqual([]);
    expect(plan.networks.filter(({ blockedBy }) => blockedBy)).toEqual([]);
    expect([plan.named("block"), plan.named("keep")]).toEqual([[], ["demo", "pvc-1"]]);
    expect(plan.resources.at(-1).reason).toBe("because it holds volume pvc-1 (claim shop/orders)");

    await deleted(world, demo.cluster);
    expect(world.portal.names()).toEqual([...before, "demo", "pvc-1"].sort());
    const removed: string[] = all
      .filter(({ id }) => !world.portal.find(id))
      .map(({ name }) => name);
    // The simulator lists no NAT rule apart from its load balancer.
    const natRule: string = plan.resources.find(({ type }) =>
      type.endsWith("/inboundNatRules"),
    ).name;
    expect(plan.named("delete").sort()).toEqual([...removed, natRule].sort());
    expect((await world.api.events(demo.azureCluster)).map(({ message }) => message)).toContain(
      "disk pvc-1 in demo stays because it holds volume pvc-1 (claim shop/orders)",
    );
  });

  it("is foreseen by a dry run where machines share an availability set", async () => {
    const { world, demo } = await running({ workers: 2, ...WITHOUT_ZONES });
    const plan = await dryRun(world, demo.cluster);
    expect([plan.named("block"), plan.named("keep")]).toEqual([[], []]);
    expect(plan.named("delete").filter((name) => name.endsWith("-as"))).toHaveLength(2);
    expect((await dryRun(world, demo.azureCluster)).networks).toMatchObject([
      { blockedBy: { reason: "WaitingForMachineDeletion" } },
    ]);
  });
});
