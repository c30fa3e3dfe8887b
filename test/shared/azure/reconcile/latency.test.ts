import { describe, expect, it, onTestFinished, vi } from "vitest";
import { natGateway } from "../../../../infra/local/arm/types/nat-gateway.ts";
import { AT_ONCE, together } from "../../../../shared/azure/reconcile/together.ts";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import { azureCluster } from "../../../support/manifests.ts";
import { AZURE_LATENCY } from "../../../support/platform.ts";
import { World } from "../../../support/world.ts";
import { addGroup, applied, built, demo, HUB, location, messages, reconciled } from "./scenes.ts";

const wait = ({ clock }: World, delay: number) =>
  new Promise<void>((resume) => void clock.after(delay, resume));

it("with Azure's latency, builds a network in time, resyncs it in one round and soon deletes it", async () => {
  const world = await World.withIdentity(
    {},
    { platform: { coldStart: 0, latency: AZURE_LATENCY } },
  );
  const latestRun = async () => (await world.api.runs(demo))[0]!;

  const appliedAt = world.clock.now();
  await applied(world, demo);
  expect(await world.api.isReady(demo)).toBe(true);
  // The goal is 34 s, of which the real bundle needs about one for itself.
  expect(Date.parse((await latestRun()).finishedAt) - appliedAt).toBeLessThan(32.5 * SECOND);

  await world.until(async () => (await latestRun()).trigger === "Resync");
  expect((await latestRun()).phases).toHaveLength(1);
  expect((await latestRun()).phases[0]!.durationMs).toBeLessThan(2 * AZURE_LATENCY.arm);

  const deletedAt = world.clock.now();
  const mark = world.requestsSince().length;
  await world.api.delete(demo);
  await world.until(() => world.writesSince(mark).length > 0);
  expect(world.clock.now() - deletedAt).toBeLessThan(3 * SECOND);
});

describe("resources that are written together", () => {
  it("are both listed in the status before either is created", async () => {
    const world = await built();
    const listed: string[][] = [];
    world.intercept = async ({ label }, proceed) => {
      if (label === "commit object") await wait(world, SECOND);
      if (/^PUT .*-nsg$/.test(label)) {
        const resources: { id: string }[] = (await world.api.get(demo)).status.network.resources;
        listed.push(resources.map(({ id }) => id).filter((id) => id.endsWith("-nsg")));
      }
      return proceed();
    };
    await applied(world, demo);

    expect(listed.map((ids) => ids.length)).toEqual([2, 2]);
  });

  it("are listed without a conflict when a VNet is adopted with many subnets", async () => {
    const subnets = Array.from({ length: 2 * AT_ONCE }, (_, index) => ({
      name: `net-${index}`,
      role: index === 0 ? "control-plane" : "node",
      cidrBlocks: [`10.${index}.0.0/16`],
    }));
    const vnet = { name: "hub-vnet", resourceGroup: "hub" };
    const cluster = azureCluster("demo", { networkSpec: { vnet, subnets } });
    const world = await built();
    await addGroup(world, "hub");
    const properties = {
      addressSpace: { addressPrefixes: ["10.0.0.0/8"] },
      subnets: subnets.map(({ name, cidrBlocks }) => ({
        name,
        properties: { addressPrefix: cidrBlocks[0] },
      })),
    };
    await world.portal.put(HUB, { location, properties });
    await applied(world, cluster);

    const tags = { "sigs.k8s.io_cluster-api-provider-azure_cluster_demo": "owned" };
    await world.portal.put(HUB, { location, properties, tags });
    let writing = 0;
    let mostAtOnce = 0;
    world.intercept = async ({ label }, proceed) => {
      if (label !== "commit object") return proceed();
      mostAtOnce = Math.max(mostAtOnce, (writing += 1));
      await wait(world, AZURE_LATENCY.table);
      return proceed().finally(() => (writing -= 1));
    };
    await reconciled(world, cluster);

    expect(await messages(world, "InternalError")).toEqual([]);
    expect(await messages(world, "Adopted")).toContain("subnet net-19");
    expect(mostAtOnce).toBe(1);
  });

  it("have a slow write's operation recorded, though the other's failure ends the phase", async () => {
    const world = await built();
    let isSent = false;
    let hasFailed = false;
    world.intercept = async ({ label, partition }, proceed) => {
      if (/^GET .*node-nsg$/.test(label) && !hasFailed) await wait(world, SECOND);
      if (/^PUT .*controlplane-nsg$/.test(label)) {
        isSent = true;
        await wait(world, 3 * SECOND);
      }
      if (!isSent || hasFailed || !partition?.startsWith("claims")) return proceed();
      hasFailed = true;
      throw new Error("the table is down");
    };
    await world.api.apply(demo);
    await world.until(async () => (await world.api.runs(demo)).length > 0);

    const [first] = (await world.api.runs(demo)).toReversed();
    expect(first?.phases.at(-1)).toMatchObject({ name: "security-groups", outcome: "Failed" });
    expect((await world.api.get(demo)).status.longRunningOperationStates).toContainEqual(
      expect.objectContaining({ name: "demo-controlplane-nsg" }),
    );
  });
});

it("starts a bounded number of calls, and none after one has failed", async () => {
  const started: number[] = [];
  const items = Array.from({ length: 3 * AT_ONCE }, (_, index) => index);
  const failing = together(items, async (item) => {
    started.push(item);
    await new Promise(setImmediate);
    throw new Error(`item ${item}`);
  });

  await expect(failing).rejects.toThrow("item 0");
  expect(started).toHaveLength(AT_ONCE);
});

it.for([
  { takes: 7, seenAfter: 10 },
  { takes: 14, seenAfter: 16 },
  { takes: 18, seenAfter: 20 },
  { takes: 21, seenAfter: 30 },
])(
  "waits out Retry-After, and sees a NAT gateway of $takes s after $seenAfter s",
  async ({ takes, seenAfter }) => {
    const timing = vi
      .spyOn(natGateway, "timing")
      .mockReturnValue({ seconds: takes, retryAfter: 10 });
    onTestFinished(() => timing.mockRestore());
    const world = await built();
    const times: number[] = [];
    world.intercept = ({ label }, proceed) => {
      if (/^(PUT|GET) .*natGateways\//.test(label)) times.push(world.clock.now());
      return proceed();
    };
    await applied(world, demo);

    // It is read just before its create, and last when that has been seen to end.
    const later = times.map((time) => (time - times[0]!) / SECOND).filter((time) => time > 0);
    expect([later[0], later.at(-1)]).toEqual([10, seenAfter]);
  },
);
