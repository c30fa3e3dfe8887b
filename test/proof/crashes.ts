import { expect } from "vitest";
import { MINUTE } from "../../shared/runtime/clock.ts";
import { WorkerDied } from "../support/worker.ts";
import { expectOutcome } from "./outcome.ts";
import { PLAIN, Scenario, type Site, type Wish } from "./scenario.ts";

export interface Story {
  site: Site;
  /** What is there to begin with, and what the user then asks for. Nothing means no cluster. */
  from: Wish | undefined;
  to: Wish | undefined;
}

export const ROOMY: Wish = { ...PLAIN, extraSubnet: true };

/** Plays the story once for a crash before each of its side effects, and once for one after. */
export async function expectToSurviveEveryCrash(story: Story) {
  const baseline = await play(story, () => false);
  expect(baseline.effects.length).toBeGreaterThan(30);

  for (const [index, label] of baseline.effects.entries()) {
    for (const when of ["before", "after"] as const) {
      const crash = `a crash ${when} side effect ${index} (${label})`;
      const { writes, crashed } = await play(
        story,
        (at, now) => at === index && now === when,
      ).catch((cause: unknown) =>
        Promise.reject(new Error(`${crash} was not survived`, { cause })),
      );
      expect(crashed, crash).toBe(true);
      expect(writes, crash).toEqual(baseline.writes);
    }
  }
}

async function play(
  { site, from, to }: Story,
  crashesAt: (index: number, when: "before" | "after") => boolean,
) {
  const scenario = await Scenario.at(site);
  const { world } = scenario;
  if (from) await world.api.apply(scenario.manifest(from));
  await world.settle();

  const mark = world.requestsSince().length;
  const effects: string[] = [];
  let crashed = false;
  const crashIf = (doomed: boolean) => {
    if (doomed) world.crash();
    crashed ||= doomed;
    return doomed;
  };
  world.intercept = async ({ writes, label, request }, proceed) => {
    if (!writes) return proceed();
    const index = effects.push(label) - 1;
    if (crashIf(crashesAt(index, "before"))) return undefined;
    if (request) scenario.witness(label, request.headers);
    try {
      return await proceed();
    } finally {
      crashIf(crashesAt(index, "after"));
    }
  };

  const manifest = scenario.manifest(to);
  const ask = () => (to ? world.api.apply(manifest) : world.api.delete(manifest));
  // A user whose request got no answer sends it again.
  await ask().catch((error: unknown) =>
    error instanceof WorkerDied ? ask() : Promise.reject(error),
  );
  await world.until(
    async () =>
      world.bus.size === 0 && (to ? world.api.isReady(manifest) : !(await world.api.get(manifest))),
    15 * MINUTE,
  );
  await expectOutcome(scenario, to);

  const accepted = world.requestsSince(mark).filter((r) => r.method !== "GET" && r.status < 300);
  const writes = accepted.map(({ method, path }) => `${method} ${path}`).sort();
  return { effects, writes, crashed };
}
