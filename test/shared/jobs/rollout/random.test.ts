import { describe, expect, it } from "vitest";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { PAUSE, rollout, Shop, UNROUTED } from "./scenes.ts";

const SEEDS = Number(process.env["SLIPWAY_WALKS"] ?? 2);
const TURNS = 25;
const IMAGES = ["v1", "v2", "v3"];
const steps = [{ setWeight: 20 }, PAUSE, { setWeight: 75 }, { pause: { duration: 10 } }];

const STRATEGIES = {
  "behind a Route": { steps },
  "with dynamicStableScale": { steps, dynamicStableScale: true },
  "with setCanaryScale": { steps: [{ setCanaryScale: { replicas: 2 } }, ...steps] },
  "without a Route": { steps, ...UNROUTED },
};

/** Park and Miller's generator, so that a seed names one walk for ever. */
function picker(seed: number) {
  let state = seed * 7919;
  return <T>(choices: T[]): T => {
    state = (state * 48_271) % 2_147_483_647;
    return choices[state % choices.length]!;
  };
}

describe.each(Object.entries(STRATEGIES))("a random walk %s", (_, canary) => {
  const seeds = Array.from({ length: SEEDS }, (__, index) => index + 1);
  it.each(seeds)("makes no unsafe write, and comes to rest (seed %i)", async (seed) => {
    const pick = picker(seed);
    const shop = await Shop.running(rollout(canary, { rollbackWindow: { revisions: 2 } }));
    const { workload } = shop;
    const trail: string[] = [];
    let image = "v1";

    const promote = async (full: boolean) => {
      const { revision, currentStepIndex: step } = await shop.status();
      return shop.ask("promote", { revision, step, full });
    };
    const turns = {
      release: () => shop.release((image = pick(IMAGES))),
      promote: () => promote(pick([false, false, true])),
      abort: () => shop.ask("abort"),
      retry: () => shop.ask("retry"),
      scale: () => shop.patch({ replicas: (workload.replicas = pick([0, 1, 2, 5, 10])) }),
      sicken: () => (workload.readyLimit[pick(IMAGES)] = pick([0, 1, 4, Infinity, Infinity])),
    };
    for (let turn = 0; turn < TURNS; turn += 1) {
      const [name, take] = pick(Object.entries(turns));
      await take();
      await shop.world.pass(pick([1, 2, 6, 40]) * SECOND);
      trail.push(`${name}: ${JSON.stringify([image, workload.pods, workload.shares()])}`);
      expect(workload.violations, trail.join("\n")).toEqual([]);
    }

    for (const each of IMAGES) delete workload.readyLimit[each];
    await shop.patch({ replicas: (workload.replicas = 4) });
    await shop.world.pass(2 * MINUTE);
    await promote(false);
    await shop.world.pass(2 * MINUTE);
    await shop.world.settle();

    const { abort, phase, message, replicaSets } = await shop.status();
    const stable = replicaSets.find(({ role }: { role: string }) => role === "stable").images[0];
    const story = [...trail, message].join("\n");
    expect(phase, story).toBe(abort ? "Degraded" : "Healthy");
    expect(workload.pods, story).toEqual({ [abort ? stable : image]: 4 });
    const isRouted = !("trafficRouting" in canary);
    expect(workload.shares(), story).toEqual(isRouted ? { [stable]: 100 } : {});
  });
});
