import { RESOURCES } from "./blueprint.ts";
import { buildFleet } from "./build-fleet.ts";
import { atMost, say, seconds, type Result } from "./result.ts";

const CLUSTERS = 100;
/** ARM's token buckets for one identity in one subscription, which the simulator enforces. */
const BUDGETS = { reads: { size: 250, perSecond: 25 }, writes: { size: 200, perSecond: 10 } };

export async function measure(): Promise<Result[]> {
  const { duration, requests, ready } = await buildFleet({
    clusters: CLUSTERS,
    subscriptions: 1,
    speed: 1,
  });
  if (ready !== CLUSTERS) throw new Error(`only ${ready} of ${CLUSTERS} clusters are Ready`);
  const throttled = requests.filter(({ status }) => status === 429).length;
  const answered = requests.filter(({ status }) => status !== 429);
  const writes = answered.filter(({ method }) => method !== "GET").length;
  if (writes !== CLUSTERS * RESOURCES) throw new Error(`${writes} writes were made`);
  // Not the reads that were made, or wasting some would flatter the result, but the least that the
  // design needs: one before each write, a poll and a read for each operation, and a list of regions.
  const operations = new Set(
    requests.map(({ path }) => path).filter((path) => path.includes("/operations/")),
  );
  const reads = writes + 2 * operations.size + 1;
  const forWrites = timeFor(writes, BUDGETS.writes);
  const floor = Math.max(forWrites, timeFor(reads, BUDGETS.reads));
  say(`${writes} writes, and ${answered.length - writes} reads of which ${reads} are needed`);

  const share = throttled / requests.length;
  return [
    atMost(1.25, duration / floor, {
      measure: `${CLUSTERS} clusters in one subscription`,
      slipway: seconds(duration),
      against: `The budget: ${seconds(floor)} (for the writes alone, ${seconds(forWrites)})`,
    }),
    {
      measure: "The same: requests throttled",
      slipway: `${throttled} of ${requests.length}`,
      against: "",
      outcome: `${(share * 100).toFixed(1)}%`,
      goal: "under 2%",
      met: share < 0.02,
    },
  ];
}

function timeFor(requests: number, { size, perSecond }: { size: number; perSecond: number }) {
  return (Math.max(0, requests - size) / perSecond) * 1000;
}
