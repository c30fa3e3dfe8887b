import { expect, it } from "vitest";
import { HOUR, MINUTE } from "../../../../../shared/runtime/clock.ts";
import { healingCluster, healthCheck } from "./healing-cluster.ts";

/** The counts must not grow with this. */
const WORKERS = Number(process.env["SLIPWAY_BENCH_WORKERS"] ?? 4);

// docs/costs.md works out the monthly cost from these counts.
it(`adds 12 polls to an idle hour of ${WORKERS} workers`, { timeout: HOUR }, async () => {
  const cluster = await healingCluster({ workers: WORKERS });
  const { world } = cluster;
  const idleHour = async () => {
    await world.pass(11 * MINUTE);
    const calls = { arm: 0, bus: 0, table: 0, outbound: 0 };
    world.intercept = ({ target }, proceed) => {
      calls[target] += 1;
      return proceed();
    };
    await world.pass(HOUR);
    return { ...calls };
  };
  await cluster.becomeReady();
  const without = await idleHour();
  const check = healthCheck();
  await world.api.apply(check);
  await cluster.until(() => world.api.isReady(check));
  const judged = await world.api.get(check);
  const { arm, bus, table, outbound } = await idleHour();

  expect(judged.status.currentHealthy).toBe(WORKERS);
  expect(await world.api.get(check)).toEqual(judged);
  expect(arm).toBeLessThanOrEqual(without.arm + 2);
  expect(outbound - without.outbound).toBe(12);
  expect(bus - without.bus).toBe(24);
  expect(table - without.table).toBeLessThanOrEqual(12 * 20);
});
