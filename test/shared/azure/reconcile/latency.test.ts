import { describe, expect, it } from "vitest";
import { firstPollAt } from "../../../../shared/azure/reconcile/first-poll.ts";
import { AT_ONCE, together } from "../../../../shared/azure/reconcile/together.ts";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import { AZURE_LATENCY } from "../../../support/platform.ts";
import { World } from "../../../support/world.ts";
import { applied, built, demo } from "./scenes.ts";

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
  { when: "the create ends between two polls", retryAfter: 10, createTime: 16, at: 16 },
  { when: "it ends with the second poll", retryAfter: 2, createTime: 4, at: 4 },
  { when: "Retry-After is longer", retryAfter: 30, createTime: 16, at: 30 },
  { when: "the second poll would be sooner", retryAfter: 1, createTime: 16, at: 1 },
  { when: "no time is known", retryAfter: 10, createTime: 0, at: 10 },
])("polls first after $at s when $when", ({ retryAfter, createTime, at }) => {
  expect(firstPollAt(retryAfter * SECOND, 0, createTime * SECOND)).toBe(at * SECOND);
});
