import { join } from "node:path";
import { MINUTE, SECOND } from "../../shared/runtime/clock.ts";
import { subscriptionNumber } from "./arm-calls.ts";
import { blueprint } from "./blueprint.ts";
import { abort } from "./cold-functions/abort.ts";
import { cluster, makeSeed, network, networkOnVirtualClock } from "./cold-functions/builds.ts";
import type { Timing } from "./cold-functions/row.ts";
import { runRows } from "./cold-functions/timetable.ts";
import { longestChainOf } from "./floor.ts";
import { machineChains } from "./machine-floor.ts";
import { seconds, type Result } from "./result.ts";
import { inFolder } from "./stack.ts";

/** A row that is still going by then is stopped, and has missed its goal. */
const TIME_LIMIT = 9.5 * MINUTE;
/** Seconds from apply to Ready, by the seconds that a function takes to start. */
const NETWORK_GOALS: Record<number, number> = { 0: 34, 3: 40, 10: 50, 30: 75, 120: 200 };
const ABORT_ALLOWANCE = 2 * SECOND;

/**
 * The second at which each row begins. The two tightest rows run alone, while the slowest builds
 * are still waiting for their first functions. An abort comes to a release that has been paused for
 * longer than the warm-ups for its last change go on.
 */
const TIMETABLE = {
  network: { 0: 8, 3: 45, 10: 88, 30: 90, 120: 0 },
  cluster: { 0: 92, 3: 97, 10: 102, 30: 107, 120: 2 },
  abort: { 0: 200, 3: 203, 10: 206, 30: 209, 120: 212 },
};

type Name = keyof typeof TIMETABLE;

const TITLES: Record<Name, string> = {
  network: "Default network, stored apply to Ready",
  cluster: "1 + 3 machines, apply to all Nodes joined",
  abort: "A canary's abort, request to Route",
};

export async function measure(): Promise<Result[]> {
  const deadline = Date.now() + TIME_LIMIT;
  const chosen = chooseRows(process.env["SLIPWAY_BENCH_ROWS"]);
  const networkChain = await longestChainOf(await blueprint(subscriptionNumber(1)));
  const clusterChain = (await machineChains())(1).ordered;
  const modelled = new Map<number, number>();
  for (const { name, wake } of chosen) {
    if (name === "network") modelled.set(wake, await networkOnVirtualClock(wake));
  }

  return inFolder(async (folder) => {
    const seed = join(folder, "seed");
    const { table, send } = await makeSeed(seed);
    const scenarios = { network: network(seed), cluster: cluster(seed), abort };
    const rows = chosen.map((row) => ({ ...row, scenario: scenarios[row.name] }));
    const timings = await runRows(rows, folder, deadline);

    return rows.map(({ name, wake }, index) => {
      const networkGoal = NETWORK_GOALS[wake]! * SECOND;
      const { goal, against } = {
        network: {
          goal: networkGoal,
          against: `${seconds(modelled.get(wake) ?? 0)} on the virtual clock, where a table call takes 10 ms and a send 20 ms (here ${table.toFixed(0)} and ${send.toFixed(0)} ms)`,
        },
        // Its goal when warm, and as much again as the network is allowed above its own chain.
        cluster: {
          goal: 1.1 * clusterChain.polled + networkGoal - networkChain.polled.duration,
          against: `The polled chain: ${seconds(clusterChain.polled)}; the floor: ${seconds(clusterChain.floor)}`,
        },
        abort: { goal: wake * SECOND + ABORT_ALLOWANCE, against: "One cold start, the API's" },
      }[name];
      const api = name === "abort" || wake === 0 ? "" : ` (a cold API adds ${wake} s)`;
      const title = `${TITLES[name]}, with cold starts of ${wake} s${api}`;
      return { measure: title, against, ...judge(timings[index]!, goal) };
    });
  });
}

/** All of them, or those in a list such as `network,cluster:0,abort:10`. */
function chooseRows(list: string | undefined) {
  const all = Object.entries(TIMETABLE).flatMap(([name, starts]) =>
    Object.entries(starts).map(([wake, second]) => {
      const spellings = [name, `${name}:${wake}`];
      return { name: name as Name, wake: Number(wake), second, spellings };
    }),
  );
  const asked = list ? list.split(",") : Object.keys(TIMETABLE);
  const unknown = asked.find((word) => !all.some(({ spellings }) => spellings.includes(word)));
  if (unknown !== undefined) {
    const known = all.map(({ spellings }) => spellings[1]).join(", ");
    throw new Error(`SLIPWAY_BENCH_ROWS has no row "${unknown}"; choose from ${known}`);
  }
  const rows = all.filter(({ spellings }) => spellings.some((word) => asked.includes(word)));
  const first = Math.min(...rows.map(({ second }) => second));
  return rows.map(({ name, wake, second }) => {
    const start = name === "abort" ? second : second - first;
    return { name, wake, startsAfter: start * SECOND };
  });
}

function judge(timing: Timing | Error, limit: number): Omit<Result, "measure" | "against"> {
  const goal = `at most ${seconds(limit)}, and no run timeout`;
  if (timing instanceof Error) {
    console.error(timing);
    process.exitCode = 1;
    return { slipway: "failed", outcome: "", goal, met: false };
  }
  const { duration, finished, coldStarts, timeouts } = timing;
  return {
    slipway: `${finished ? "" : "over "}${seconds(duration)}`,
    outcome: `cold starts: ${coldStarts}, run timeouts: ${timeouts}`,
    goal,
    met: finished && duration <= limit && timeouts === 0,
  };
}
