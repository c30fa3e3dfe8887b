import { MINUTE } from "../../shared/runtime/clock.ts";
import { askUntilAnswered, forEachCrash } from "./crash-points.ts";
import { expectOutcome } from "./outcome.ts";
import { PLAIN, Scenario, type Site, type Wish } from "./scenario.ts";

export interface Story {
  site: Site;
  /** What is there to begin with, and what the user then asks for. Nothing means no cluster. */
  from: Wish | undefined;
  to: Wish | undefined;
}

export const ROOMY: Wish = { ...PLAIN, extraSubnet: true };

/** The same writes must reach Azure, wherever it crashes. */
export function expectToSurviveEveryCrash({ site, from, to }: Story) {
  return forEachCrash(async (arm) => {
    const scenario = await Scenario.at(site);
    const { world } = scenario;
    if (from) await world.api.apply(scenario.manifest(from));
    await world.settle();

    const mark = world.requestsSince().length;
    arm(world, ({ label, request }) => request && scenario.witness(label, request.headers));
    const manifest = scenario.manifest(to);
    await askUntilAnswered(() => (to ? world.api.apply(manifest) : world.api.delete(manifest)));
    await world.until(
      async () =>
        world.bus.size === 0 &&
        (to ? world.api.isReady(manifest) : !(await world.api.get(manifest))),
      15 * MINUTE,
    );
    await expectOutcome(scenario, to);

    const accepted = world.requestsSince(mark).filter((r) => r.method !== "GET" && r.status < 300);
    return accepted.map(({ method, path }) => `${method} ${path}`).sort();
  });
}
