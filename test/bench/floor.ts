import { ArmSimulator } from "../../infra/local/arm/simulator.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { API_VERSION } from "./arm-calls.ts";
import type { Write } from "./blueprint.ts";

interface Chain {
  duration: number;
  steps: { name: string; duration: number }[];
}

/**
 * The longest dependency chain, for a client that takes no time itself and polls the moment that
 * Retry-After lets it. Each write is timed alone, on a simulator with a virtual clock.
 */
export async function floorOf(writes: Write[]) {
  return longest([...(await chainsOf(writes)).values()]);
}

/** The longest chain that ends in each write, by its id. */
export async function chainsOf(writes: Write[]) {
  const clock = new VirtualClock();
  const arm = new ArmSimulator({ clock, origin: "https://arm.test" });
  const chains = new Map<string, Chain>();
  for (const write of writes) {
    const before = longest(write.needs.map((id) => chains.get(id)!));
    const duration = await timeWrite(arm, clock, write);
    const steps = [...before.steps, { name: write.id.split("/").at(-2)!, duration }];
    chains.set(write.id, { duration: before.duration + duration, steps });
  }
  return chains;
}

function longest(chains: Chain[]): Chain {
  return chains.toSorted((a, b) => b.duration - a.duration)[0] ?? { duration: 0, steps: [] };
}

async function timeWrite(arm: ArmSimulator, clock: VirtualClock, { id, body }: Write) {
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
    clock.advance(wait * 1000);
    reply = await call("GET", operation);
  }
  return clock.now() - began;
}
