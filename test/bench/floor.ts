import { ArmSimulator } from "../../infra/local/arm/simulator.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { API_VERSION } from "./arm-calls.ts";
import type { Write } from "./blueprint.ts";
import { atMost, seconds, type Result } from "./result.ts";

interface Chain {
  duration: number;
  steps: { name: string; duration: number }[];
}

/** Two times for a client that takes no time itself. */
export interface Yardsticks<T = number> {
  /** It sees each write end at once, if the write's own Retry-After has passed. Nothing is faster. */
  floor: T;
  /** It polls whenever Retry-After lets it, and so sees a write end only at the next poll. */
  polled: T;
}

/** The longest dependency chain. Each write is timed alone, on a simulator with a virtual clock. */
export async function longestChainOf(writes: Write[]): Promise<Yardsticks<Chain>> {
  const by = async (pace: keyof Yardsticks) =>
    longest([...(await chainsOf(writes, pace)).values()]);
  return { floor: await by("floor"), polled: await by("polled") };
}

/** A goal is set against the polled chain. The floor stands beside it, to show what is left to gain. */
export function againstChain(
  limit: number,
  measure: string,
  time: number,
  { floor, polled }: Yardsticks,
): Result {
  const toFloor = `${(time / floor).toFixed(2)}× the floor of ${seconds(floor)}`;
  const against = `The polled chain: ${seconds(polled)} (Slipway takes ${toFloor})`;
  return atMost(limit, time / polled, { measure, slipway: seconds(time), against });
}

/** The longest chain that ends in each write, by its id. */
export async function chainsOf(writes: Write[], pace: keyof Yardsticks) {
  const clock = new VirtualClock();
  const arm = new ArmSimulator({ clock, origin: "https://arm.test" });
  const chains = new Map<string, Chain>();
  for (const write of writes) {
    const before = longest(write.needs.map((id) => chains.get(id)!));
    const duration = await timeWrite(arm, clock, write, pace);
    const steps = [...before.steps, { name: write.id.split("/").at(-2)!, duration }];
    chains.set(write.id, { duration: before.duration + duration, steps });
  }
  return chains;
}

function longest(chains: Chain[]): Chain {
  return chains.toSorted((a, b) => b.duration - a.duration)[0] ?? { duration: 0, steps: [] };
}

async function timeWrite(
  arm: ArmSimulator,
  clock: VirtualClock,
  { id, body }: Write,
  pace: keyof Yardsticks,
) {
  const authorization = `Bearer ${arm.issueToken("floor")}`;
  const headers = { authorization, "content-type": "application/json" };
  const call = async (method: string, url: string, sent?: string) => {
    const reply = await arm.handle({ method, url, headers, body: sent });
    if (reply.status >= 300) throw new Error(`${method} for ${id}: ${reply.status} ${reply.body}`);
    return { headers: reply.headers, ...JSON.parse(reply.body) };
  };

  const began = clock.now();
  let reply = await call("PUT", `${id}?${API_VERSION}`, JSON.stringify(body));
  const operation = reply.headers["azure-asyncoperation"];
  while ((reply.status ?? reply.properties.provisioningState) !== "Succeeded") {
    const wait = Number(reply.headers["retry-after"]);
    if (!(wait > 0)) throw new Error(`${id} is unfinished, and its reply has no Retry-After`);
    // The simulator's durations are whole seconds.
    const isFirst = clock.now() === began;
    clock.advance(pace === "polled" || isFirst ? wait * SECOND : SECOND);
    reply = await call("GET", operation);
  }
  return clock.now() - began;
}
