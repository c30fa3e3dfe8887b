// What many stored networks cost against few, counted on the virtual clock.
import { HOUR, MINUTE } from "../../../shared/runtime/clock.ts";
import { identity } from "../../support/manifests.ts";
import { atMost, say, seconds, type Result } from "../result.ts";
import { seedNetworks, type Seed } from "./seed.ts";
import { FEW, INTERVAL, MANY, thousands } from "./sizes.ts";
import { VirtualFleet } from "./virtual-fleet.ts";

const BUS_LIMIT = 500;
/** An outage and an edit are followed through two ticks of the timer, and not to their ends. */
const WINDOW = 2.5 * MINUTE;

const PER_NETWORK = {
  messages: "messages",
  tableOperations: "table operations",
  rowsScanned: "rows that queries scan",
  armRequests: "ARM requests",
  billedSeconds: "billed seconds",
} as const;

export async function measure(): Promise<Result[]> {
  const few = await scenarios(FEW);
  const many = await scenarios(MANY);
  const peak = (scenario: keyof typeof many, measure: string, detail: string): Result => ({
    measure,
    slipway: `${thousands(many[scenario].peak)}; ${detail}`,
    against: `${thousands(few[scenario].peak)} with ${FEW}`,
    outcome: thousands(many[scenario].peak),
    goal: `under ${BUS_LIMIT}`,
    met: many[scenario].peak < BUS_LIMIT,
  });
  const { steady, outage, edit } = many;
  const perNetwork = Object.entries(PER_NETWORK).map(([name, label]) => {
    const field = name as keyof typeof PER_NETWORK;
    const [small, large] = [few.steady[field] / few.steady.runs, steady[field] / steady.runs];
    return atMost(1.2, large / small, {
      measure: `The same: ${label} per resync, the timer's included`,
      slipway: large.toFixed(2),
      against: `${small.toFixed(2)} with ${FEW}`,
    });
  });
  return [
    peak(
      "steady",
      `${thousands(MANY)} networks at rest: most bus operations in a second`,
      `${thousands(steady.runs)} resyncs in ${INTERVAL / MINUTE} minutes`,
    ),
    ...perNetwork,
    peak(
      "outage",
      "Most bus operations in a second, with all due at once after an outage",
      progress(outage),
    ),
    peak("edit", "The same, after an edit of the identity that all use", progress(edit)),
  ];
}

function progress({ succeeded, failed }: { succeeded: number; failed: number }) {
  return `${thousands(succeeded)} ran in the first ${seconds(WINDOW)}, with ${thousands(failed)} failed runs`;
}

async function scenarios(size: number) {
  const seed = await seedNetworks(size, INTERVAL);
  const report = <Counts>(name: string, counts: Counts) => {
    say(`${size} networks, ${name}: ${JSON.stringify(counts)}`);
    return counts;
  };
  return {
    steady: report("at rest", await atRest(seed, size)),
    outage: report("after an outage", await afterOutage(seed)),
    edit: report("after the edit", await afterEdit(seed)),
  };
}

/** Until every network has resynced, which takes an interval. */
async function atRest(seed: Seed, size: number) {
  const fleet = await VirtualFleet.start(seed);
  const counts = await fleet.observe(
    (elapsed, succeeded) => elapsed > INTERVAL && succeeded >= size,
  );
  if (counts.failed > 0) throw new Error(`${counts.failed} resyncs failed at rest`);
  return counts;
}

async function afterOutage(seed: Seed) {
  const fleet = await VirtualFleet.start(seed, HOUR);
  return fleet.observe((elapsed) => elapsed >= WINDOW);
}

async function afterEdit(seed: Seed) {
  const fleet = await VirtualFleet.start(seed);
  await fleet.world.api.apply(identity({ clientID: "00000000-0000-4000-8000-000000000004" }));
  return fleet.observe((elapsed) => elapsed >= WINDOW);
}
