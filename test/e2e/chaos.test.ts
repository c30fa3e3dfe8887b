import { expect, it } from "vitest";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity } from "../support/manifests.ts";

const CLUSTERS = 20;
const RESOURCES_EACH = 11;
/** Strikes come by progress and not by the clock, so that a fast machine gets as many. */
const WRITES_BETWEEN_STRIKES = 40;

it("builds and deletes 20 clusters while workers are killed and the broker loses its messages", async () => {
  const settings = { SLIPWAY_PHASE_TIMEOUT: "10s", SLIPWAY_OVERDUE_AFTER: "3s" };
  const { api, simulator, broker, workerPids } = await startLocalStack({ workers: 2, settings });
  const fleet = Array.from({ length: CLUSTERS }, (_, index) => azureCluster(`fleet-${index}`));
  await api.apply(identity());
  await Promise.all(fleet.map((each) => api.apply(each)));

  const killed = new Set<number>();
  const strikeAfter = async (writes: number) => {
    await until(async () => (await simulator.writes()).length >= writes);
    const victim = await until(() => workerPids().find((pid) => !killed.has(pid)));
    killed.add(victim);
    process.kill(victim, "SIGKILL");
    broker.loseMessages();
  };
  const total = CLUSTERS * RESOURCES_EACH;
  for (let mark = 1; mark < total; mark += WRITES_BETWEEN_STRIKES) await strikeAfter(mark);
  for (const each of fleet) await until(() => api.isReady(each).catch(() => false));

  const accepted = (await simulator.requests()).filter((r) => r.method === "PUT" && r.status < 300);
  expect(killed.size).toBe(6);
  expect(await simulator.resources()).toHaveLength(total);
  expect(accepted).toHaveLength(total);

  const before = (await simulator.writes()).length;
  for (const each of fleet) await api.delete(each);
  await strikeAfter(before + 1);
  await strikeAfter(before + CLUSTERS);
  for (const each of fleet)
    await until(() =>
      api.get(each).then(
        (live) => !live,
        () => false,
      ),
    );

  expect(await simulator.resources()).toEqual([]);
  expect(Object.values(broker.counts()).filter(({ deadLettered }) => deadLettered > 0)).toEqual([]);
});
