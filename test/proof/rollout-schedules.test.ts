import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Sync } from "../../shared/jobs/rollout/sync.ts";
import { playRelease, STRATEGIES } from "./rollout-schedules.ts";

const SEEDS = Array.from({ length: Number(process.env["SLIPWAY_WALKS"] ?? 6) }, (_, n) => n + 1);

describe.each(Object.keys(STRATEGIES) as (keyof typeof STRATEGIES)[])("with %s", (strategy) => {
  it.each(SEEDS)("no write raises the canary past a closed gate (seed %i)", async (seed) => {
    const { violations, shop } = await playRelease(strategy, seed);
    expect(violations).toEqual([]);

    const { abort, abortPending, phase, message } = await shop.status();
    expect([phase, abortPending], message).toEqual([abort ? "Degraded" : "Healthy", undefined]);
    expect(Object.values(shop.workload.pods)).toEqual([5]);
  });

  it("some write does, if the gate is checked only when a step ends", async () => {
    const unchecked = vi.spyOn(Sync.prototype, "closedGate", "get").mockReturnValue(undefined);
    onTestFinished(() => unchecked.mockRestore());
    let violations: string[] = [];
    for (let seed = 1; seed <= 20 && violations.length === 0; seed += 1) {
      ({ violations } = await playRelease(strategy, seed));
    }
    expect(violations).not.toEqual([]);
  });
});
