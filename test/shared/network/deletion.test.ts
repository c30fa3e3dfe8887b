import { describe, expect, it } from "vitest";
import { HOUR } from "../../../shared/runtime/clock.ts";
import { azureCluster, cluster, identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();

describe("deleting", () => {
  it("a whole manifest at once, the identity first, leaves nothing anywhere", async () => {
    const world = new World();
    const principal = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });
    const manifests = [secret("hunter2"), principal, cluster(), demo];
    await world.api.apply(...manifests);
    await world.settle();
    const mark = world.requestsSince().length;

    for (const manifest of manifests.slice(0, 3)) await world.api.delete(manifest);
    await world.pass(5000);
    expect((await world.api.condition(principal))?.message).toContain("AzureCluster default/demo");
    await world.settle();

    expect(world.portal.names()).toEqual([]);
    expect(world.writesSince(mark)).toEqual(["DELETE demo"]);
    for (const manifest of manifests) expect(await world.api.get(manifest)).toBeUndefined();
    await world.pass(2 * HOUR);
    expect(world.tables.objects.rows()).toEqual([]);
    expect(world.tables.index.rows().map(({ partition }) => partition)).toEqual([]);
  });
});
