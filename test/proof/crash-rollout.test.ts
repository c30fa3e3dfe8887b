import { expect, it } from "vitest";
import { gate, GATE, rollout, Shop } from "../shared/jobs/rollout/scenes.ts";
import { askUntilAnswered, forEachCrash } from "./crash-points.ts";

const NO_RESYNC = { SLIPWAY_RESYNC_INTERVAL: "100000h" };
const manifest = rollout({ steps: [{ setWeight: 20 }, { analysis: GATE }] });

it.each([
  ["a good release takes all", 1, "v2"],
  ["a bad release is taken back", 0, "v1"],
])("%s, wherever it crashes", { timeout: 600_000 }, (_, successRate, winner) =>
  forEachCrash(async (arm) => {
    const shop = await new Shop(manifest, NO_RESYNC).deploy(gate());
    const { world, workload, prometheus } = shop;
    workload.startUp = 500;
    prometheus.answer = successRate;
    arm(world);
    await askUntilAnswered(() => shop.release("v2"));
    await world.until(async () => (await shop.status()).revision === 2);
    await world.until(
      () => Object.keys(workload.pods).join() === winner && workload.writes.length > 4,
    );
    await world.settle();

    expect(workload.shares()).toEqual({ [winner]: 100 });
    const { phase, history } = await shop.status();
    return {
      phase,
      history: history.map(({ action }: { action: string }) => action),
      shares: [...new Set(workload.traffic.map(({ v2 = 0 }) => v2))],
      runs: (await shop.analysisRuns()).length,
    };
  }),
);
