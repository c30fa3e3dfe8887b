import { describe, expect, it } from "vitest";
import { MAX_OPERATIONS } from "../../../../shared/azure/reconcile/scheduling.ts";
import { HOUR } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import type { World } from "../../../support/world.ts";
import { applied, built, deleted, messages, reconciled, VNET } from "./scenes.ts";

/** Node subnets that share a NAT gateway and a security group, unless `more` says otherwise. */
function withSubnets(count: number, more: (index: number) => object = () => ({})) {
  const nodes = Array.from({ length: count }, (_, index) => ({
    role: "node",
    name: `node-${index}`,
    cidrBlocks: [`10.${1 + (index >> 8)}.${index & 255}.0/24`],
    natGateway: { name: "shared" },
    ...more(index),
  }));
  const controlPlane = { role: "control-plane", name: "masters", cidrBlocks: ["10.0.0.0/24"] };
  return azureCluster("demo", { networkSpec: { subnets: [controlPlane, ...nodes] } });
}

const subnetsIn = ({ azure }: World) =>
  azure.resources().filter(({ id }) => /\/subnets\/[^/]+$/.test(id));
const readyOf = async ({ api }: World) => (await api.get(withSubnets(0))).status.conditions[0];

/** Each message and each write of the run's row costs time in proportion to the whole network. */
async function stepsToBuild(count: number) {
  const world = await built();
  let steps = 0;
  world.intercept = ({ target, label }, proceed) => {
    if (target === "bus" || label === "put run") steps += 1;
    return proceed();
  };
  await applied(world, withSubnets(count));
  expect(await readyOf(world)).toMatchObject({ status: "True" });
  expect(subnetsIn(world)).toHaveLength(count + 1);
  return steps;
}

describe("a network with many subnets", () => {
  it("takes no more steps for 300 than for 30", async () => {
    expect(await stepsToBuild(300)).toBeLessThanOrEqual(await stepsToBuild(30));
  });

  it("is changed in one write, which keeps someone else's subnet, and is then left alone", async () => {
    const world = await built(withSubnets(20));
    await world.portal.put(`${VNET}/subnets/theirs`, {
      properties: { addressPrefix: "10.9.0.0/24" },
    });
    const serviceEndpoints = [{ service: "Microsoft.Storage", locations: ["westeurope"] }];

    expect(
      await applied(
        world,
        withSubnets(20, () => ({ serviceEndpoints })),
      ),
    ).toEqual(["PUT demo-vnet"]);
    expect(world.portal.find("node-19").properties.serviceEndpoints).toMatchObject(
      serviceEndpoints,
    );
    expect(world.portal.find("theirs").properties.addressPrefix).toBe("10.9.0.0/24");
    expect(await reconciled(world)).toEqual([]);
    expect(await messages(world, "Adopted")).toEqual([]);
  });

  it("names the one subnet that Azure refuses, and makes the others", async () => {
    const world = await built(withSubnets(1));
    await world.portal.put(`${VNET}/subnets/theirs`, {
      properties: { addressPrefix: "10.1.7.0/24" },
    });
    await applied(world, withSubnets(15));

    expect((await readyOf(world)).message).toMatch(/^subnet node-7: .*NetcfgSubnetRangesOverlap/);
    expect(subnetsIn(world)).toHaveLength(16);
  });

  it("recovers when the write that carried the subnets fails later", async () => {
    const world = await built(withSubnets(1));
    world.azure.addFault({ kind: "failOperation", method: "PUT", path: "/demo-vnet", times: 1 });

    expect((await applied(world, withSubnets(15))).length).toBeGreaterThan(1);
    expect(await readyOf(world)).toMatchObject({ status: "True" });
    expect(subnetsIn(world)).toHaveLength(16);
  });

  it.each(["before", "after"])("leaks nothing after a crash just %s that write", async (when) => {
    const world = await built(withSubnets(1));
    let crashed = false;
    world.intercept = async ({ label }, proceed) => {
      if (crashed || !/^PUT .*demo-vnet$/.test(label)) return proceed();
      crashed = true;
      if (when === "after") await proceed();
      world.crash();
    };
    await applied(world, withSubnets(15));

    expect(crashed).toBe(true);
    expect(subnetsIn(world)).toHaveLength(16);
    expect(await messages(world, "Adopted")).toEqual([]);
    await deleted(world);
    expect(world.azure.resources()).toEqual([]);
  });

  it("keeps no more operations in flight than its row has room for", async () => {
    const world = await built();
    const cluster = withSubnets(MAX_OPERATIONS + 10, (index) => ({
      securityGroup: { name: `nsg-${index}` },
    }));
    await world.api.apply(cluster);
    let most = 0;
    await world.until(async () => {
      const { status } = await world.api.get(cluster);
      most = Math.max(most, status?.longRunningOperationStates?.length ?? 0);
      return status?.ready;
    }, HOUR);

    expect(most).toBe(MAX_OPERATIONS);
  });
});
