// What many stored networks cost the real bundle on the local stack, against few.
import { setTimeout as delay } from "node:timers/promises";
import { MINUTE, SECOND } from "../../../shared/runtime/clock.ts";
import { AS_DEPLOYED } from "../build-fleet.ts";
import { cpuTimeOf, memoryResult, peakMemoryOf, startCollector } from "../meters.ts";
import { atMost, say, type Result } from "../result.ts";
import { inFolder, withStackIn, type BenchStack } from "../stack.ts";
import { storeSeed } from "./data-folder.ts";
import { seedNetworks } from "./seed.ts";
import { FEW, INTERVAL, MANY, thousands } from "./sizes.ts";

const RUNS = "slipway.runs";
/** The share of the resyncs that fall due which must be done, for the stack to count as keeping up. */
const KEEPING_UP = 0.9;

interface Trial {
  size: number;
  interval: number;
  /** Of the timer. */
  period: number;
  /** For V8 to compile the code, and the timer to catch up with the time that starting took. */
  warmUp: number;
  measured: number;
}

const AS_MANY: Trial = {
  size: MANY,
  interval: INTERVAL,
  period: MINUTE,
  warmUp: MINUTE,
  measured: 2 * MINUTE,
};

/**
 * At their own interval, the few would resync so seldom that idling and uncompiled code were most
 * of their CPU time, which would flatter the many. So they resync as often, all told, as 10,000 do.
 */
const AS_FEW: Trial = {
  size: FEW,
  interval: 6 * SECOND,
  period: 6 * SECOND,
  warmUp: 24 * SECOND,
  measured: 30 * SECOND,
};

export async function measure(): Promise<Result[]> {
  const few = await run(AS_FEW);
  const many = await run(AS_MANY);
  const due = (MANY * SECOND) / INTERVAL;
  return [
    {
      measure: `${thousands(MANY)} networks at rest on the local stack: resyncs a second`,
      slipway: many.rate.toFixed(1),
      against: `${due.toFixed(1)} fall due`,
      outcome: `${many.failed} failed, ${many.deadLetters} dead letters`,
      goal: "keeps up, with no failure",
      met: many.rate >= KEEPING_UP * due && many.failed + many.deadLetters === 0,
    },
    atMost(1.2, many.cpu / few.cpu, {
      measure: "The same: workers' CPU time per resync",
      slipway: `${many.cpu.toFixed(0)} ms`,
      against: `${few.cpu.toFixed(0)} ms with ${FEW}, at ${few.rate.toFixed(1)} a second`,
    }),
    memoryResult(many.memory, few.memory),
  ];
}

function run(trial: Trial) {
  const { size, interval, period } = trial;
  return inFolder(async (dataDir) => {
    say(`storing ${size} networks`);
    await storeSeed(dataDir, await seedNetworks(size, interval));
    const collector = await startCollector();
    const settings = {
      ...AS_DEPLOYED,
      ...collector.settings,
      SLIPWAY_RESYNC_INTERVAL: `${interval}ms`,
      ...(period < MINUTE && { SLIPWAY_TIMER_SCHEDULE: `*/${period / SECOND} * * * * *` }),
    };
    // The few would otherwise outrun their two subscriptions' budgets.
    const speed = INTERVAL / interval;
    try {
      return await withStackIn(dataDir, { settings, speed }, (stack) =>
        observe(stack, collector, trial),
      );
    } finally {
      collector.stop();
    }
  });
}

async function observe(
  { workerPids, broker, simulator }: BenchStack,
  collector: Awaited<ReturnType<typeof startCollector>>,
  { size, warmUp, measured }: Trial,
) {
  const pids = workerPids();
  // A run's last message is counted at once, where its metric waits for the next report.
  const sample = () => ({
    cpu: cpuTimeOf(pids),
    runs: broker.counts()["update-status"]?.sent ?? 0,
  });
  await delay(warmUp);
  const before = sample();
  await delay(measured);
  const after = sample();
  const memory = peakMemoryOf(pids);

  const total = await collector.read();
  const write = (await simulator.requests()).find(({ method }) => method !== "GET");
  if (write) throw new Error(`a resync wrote to Azure: ${write.method} ${write.path}`);
  const runs = after.runs - before.runs;
  const figures = {
    rate: (runs * SECOND) / measured,
    cpu: (after.cpu - before.cpu) / runs,
    memory,
    succeeded: total(RUNS, "Succeeded"),
    failed: total(RUNS) - total(RUNS, "Succeeded"),
    deadLetters: Object.values(broker.counts()).reduce((sum, queue) => sum + queue.deadLettered, 0),
  };
  say(`${size} networks: ${JSON.stringify(figures)}`);
  return figures;
}
