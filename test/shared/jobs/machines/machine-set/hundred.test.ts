import { expect, test } from "vitest";
import { readyScene } from "../machine/scenes.ts";

/** Brings a deployment up from nothing and deletes it, with a table that takes 20 ms a call. */
async function costPerMachine(replicas: number) {
  const { world, api, deployment, vms, scale } = await readyScene({ workers: 0 });
  let reads = 0;
  let isUsersCall = false;
  world.intercept = async (effect, proceed) => {
    if (effect.target !== "table" || isUsersCall) return proceed();
    if (!effect.writes) reads += 1;
    await new Promise<void>((resume) => world.clock.after(20, resume));
    return proceed();
  };
  // The clock stands still while the test awaits a call of its own.
  const asUser = async <T>(call: () => Promise<T>) => {
    isUsersCall = true;
    return call().finally(() => (isUsersCall = false));
  };
  const until = async (holds: () => Promise<boolean>) => {
    for (let round = 0; round < 60 && !(await asUser(holds)); round += 1) await world.pass(10_000);
    expect(await asUser(holds)).toBe(true);
  };
  const sent = world.bus.sent.length;
  await asUser(() => scale(replicas));
  await until(() => api.isReady(deployment));
  expect(vms()).toHaveLength(replicas);
  await asUser(() => api.delete(deployment));
  await until(async () => !(await api.get(deployment)));
  expect(vms()).toEqual([]);
  expect(world.logs.filter((line) => line.includes("phase was interrupted"))).toEqual([]);
  return { reads: reads / replicas, messages: (world.bus.sent.length - sent) / replicas };
}

test("100 machines come and go with no timeout, and cost no more each than 25 do", async () => {
  const [few, many] = [await costPerMachine(25), await costPerMachine(100)];
  expect(many.reads).toBeLessThan(few.reads * 1.25);
  expect(many.messages).toBeLessThan(few.messages * 1.25);
}, 300_000);
