import { expect, it } from "vitest";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { azureCluster, identity } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

it("keeps a removed object's history for an hour, and then nothing, though a wake-up came too late", async () => {
  const demo = azureCluster();
  const world = await World.withIdentity();
  await world.api.apply(demo);
  await world.settle();
  const rows = () =>
    Object.values(world.tables)
      .flatMap((table) => table.rows())
      .filter(({ partition, row }) => `${partition} ${row}`.includes("AzureCluster!"));

  let release: (() => void) | undefined;
  world.intercept = async ({ label }, proceed) => {
    if (label === "commit wake" && !release) await new Promise<void>((go) => (release = go));
    return proceed();
  };
  await world.api.annotate(identity(), { edited: "yes" });
  await world.until(() => release);
  await world.api.delete(demo);
  await world.until(async () => !(await world.api.get(demo)));
  release!();

  await world.pass(50 * MINUTE);
  expect(rows().map(({ row }) => row)).toContain("journal");
  await world.pass(12 * MINUTE);
  expect(rows()).toEqual([]);
});
