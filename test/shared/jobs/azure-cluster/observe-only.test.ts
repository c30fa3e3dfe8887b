import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import { applied, built, deleted, demo, reconciled } from "../../azure/reconcile/scenes.ts";

const OBSERVE_ONLY = "slipway.dev/observe-only";
const annotations = { ...demo.metadata.annotations, [OBSERVE_ONLY]: "true" };
const observed = azureCluster("demo", {}, { annotations });

/** A network with CAPZ's names and tags that no object in Slipway has to do with. */
async function runByAnother() {
  const world = await built(demo);
  await world.api.annotate(demo, { "slipway.dev/deletion-policy": "orphan" });
  await deleted(world);
  return world;
}

describe("an observed cluster", () => {
  it("that matches is ready and in sync, with an empty plan and no claim", async () => {
    const world = await runByAnother();

    expect(await applied(world, observed)).toEqual([]);
    expect((await world.api.get(demo)).status.conditions).toMatchObject([
      { type: "Ready", status: "True", reason: "ObserveOnly" },
      { type: "InSync", status: "True" },
    ]);
    expect((await world.api.plan(observed)).resources).toEqual([]);
    expect(world.tables.index.rows().filter((row) => row.partition.includes("claims"))).toEqual([]);
  });

  it("shows drift at the resync, and repairs it only once the annotation has gone", async () => {
    const world = await runByAnother();
    await applied(world, observed);
    await world.portal.edit("demo-controlplane-nsg", (nsg) => nsg.properties.securityRules.shift());
    const mark = world.requestsSince().length;

    await world.pass(11 * MINUTE);

    expect(world.writesSince(mark)).toEqual([]);
    expect(await world.api.isReady(demo)).toBe(true);
    expect(await world.api.condition(demo, "InSync")).toMatchObject({
      status: "False",
      message: "security group demo-controlplane-nsg has securityRules[allow_ssh] missing",
    });
    expect(await applied(world, demo)).toEqual(["PUT demo-controlplane-nsg"]);
    expect(await world.api.condition(demo, "InSync")).toBeUndefined();
  });

  it("whose network is not there says so, and makes nothing", async () => {
    const world = await built(observed);

    expect(world.writesSince()).toEqual([]);
    expect(await world.api.condition(demo)).toMatchObject({
      status: "False",
      message: expect.stringContaining("VNet demo-vnet is missing"),
    });
  });

  it("that Slipway ran before is neither edited nor deleted", async () => {
    const world = await built(demo);
    await world.api.annotate(demo, { [OBSERVE_ONLY]: "true" });
    await world.api.patch(demo, { spec: { additionalTags: { team: "net" } } });

    expect(await reconciled(world)).toEqual([]);
    expect(await deleted(world)).toEqual([]);
    expect(await world.api.get(demo)).toBeUndefined();
    expect(world.portal.names()).toHaveLength(11);
  });
});
