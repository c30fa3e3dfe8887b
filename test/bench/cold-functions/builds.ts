import { cpSync } from "node:fs";
import { TableClient } from "@azure/data-tables";
import { ServiceBusClient } from "@azure/service-bus";
import type { VmReport } from "../../../infra/local/clusters/vm/light-vm.ts";
import { HOUR, MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { TABLE_NAMES } from "../../../shared/store/table-names.ts";
import { wholeCluster } from "../../support/machines.ts";
import { azureCluster } from "../../support/manifests.ts";
import { AZURE_LATENCY } from "../../support/platform.ts";
import { World } from "../../support/world.ts";
import { LOOK_EVERY } from "../counted.ts";
import { callSimulator, prepare } from "../machines.ts";
import { median } from "../result.ts";
import { poll, withStackIn, type BenchStack } from "../stack.ts";
import type { Scenario } from "./row.ts";

/** A build counts from the stored apply, and looking at it would keep the API warm anyway. */
const ONLY_QUEUES_COLD = { SLIPWAY_ALWAYS_READY_FUNCTIONS: "http,timer" };
const SIZE = { controlPlanes: 1, workers: 3 };

/**
 * Leaves the identities in a data folder that each build copies, so that it starts with every
 * function cold. Resolves with the milliseconds that a table call and a send take here.
 */
export function makeSeed(dataDir: string) {
  const options = { workers: 1, settings: { SLIPWAY_WARM_UPS: "false" } };
  return withStackIn(dataDir, options, async (stack) => {
    await prepare(stack);
    const queues = () => Object.values(stack.broker.counts());
    await poll(() => queues().every(({ active, scheduled }) => active + scheduled === 0));
    return localLatency(stack);
  });
}

export function network(seed: string): Scenario {
  const manifest = azureCluster();
  return {
    settings: ONLY_QUEUES_COLD,
    seed: (dataDir) => cpSync(seed, dataDir, { recursive: true }),
    async setUp({ api }, use) {
      // The first request loads the API.
      await api.get(manifest);
      return use({
        begin: () => api.apply(manifest).then(Date.now),
        endedAt: async () => ((await api.isReady(manifest)) ? Date.now() : undefined),
        lookEvery: 2 * LOOK_EVERY,
      });
    },
  };
}

export function cluster(seed: string): Scenario {
  return {
    settings: { ...ONLY_QUEUES_COLD, SLIPWAY_MACHINES: "true" },
    seed: (dataDir) => cpSync(seed, dataDir, { recursive: true }),
    setUp: (stack, use) =>
      use({
        async begin() {
          // Work starts with the first of its objects.
          const began = Date.now();
          await stack.api.apply(...wholeCluster(SIZE));
          return began;
        },
        async endedAt() {
          const vms = (await callSimulator(stack, "GET", "/_simulator/machines")) as VmReport[];
          const joins = vms.flatMap(({ joinedAt }) => joinedAt ?? []);
          return joins.length === SIZE.controlPlanes + SIZE.workers
            ? Math.max(...joins)
            : undefined;
        },
        lookEvery: 2 * SECOND,
      }),
  };
}

/** The same network with Azure's latencies for tables and sends, and empty caches at each start. */
export async function networkOnVirtualClock(wake: number) {
  const platform = { coldStart: wake * SECOND, latency: AZURE_LATENCY };
  const world = await World.withIdentity({}, { platform });
  await world.pass(10 * MINUTE);
  const began = world.clock.now();
  await world.api.apply(azureCluster());
  await world.until(() => world.api.isReady(azureCluster()), 2 * HOUR);
  return world.clock.now() - began;
}

async function localLatency({ tablesConnection, broker }: BenchStack) {
  const options = { allowInsecureConnection: true };
  const table = TableClient.fromConnectionString(tablesConnection, TABLE_NAMES.index, options);
  const bus = new ServiceBusClient(broker.connectionString);
  const sender = bus.createSender("bench");
  try {
    return {
      table: await medianTime(() => table.getEntity("bench", "absent").catch(() => {})),
      send: await medianTime(() => sender.sendMessages({ body: {} })),
    };
  } finally {
    await bus.close();
  }
}

async function medianTime(call: () => Promise<unknown>) {
  const times = [];
  for (let count = 0; count < 31; count += 1) {
    const began = performance.now();
    await call();
    times.push(performance.now() - began);
  }
  return median(times);
}
