import { setTimeout as delay } from "node:timers/promises";
import type { Endpoints } from "../../infra/local/stack.ts";
import { callArm } from "./arm-calls.ts";
import type { Write } from "./blueprint.ts";

export const REQUEUE_AFTER = 15_000;

/** The order of CAPZ's services, for the types in the default network. */
const PHASES = [
  "resourceGroups",
  "virtualNetworks",
  "networkSecurityGroups",
  "routeTables",
  "publicIPAddresses",
  "natGateways",
  "subnets",
  "loadBalancers",
];

/**
 * A model of CAPZ's loop, and not CAPZ: a pass ends at the first unfinished phase, and the next
 * comes 15 s later. In CAPZ's favour, a phase's resources start together, a pass spends no time
 * waiting on a call, and no Retry-After holds it back. Against it, nothing starts a pass early, as
 * a change to one of the Azure Service Operator's objects can.
 */
export async function runSerialModel(endpoints: Endpoints, writes: Write[]) {
  const phases = PHASES.map((type) => writes.filter(({ id }) => id.split("/").at(-2) === type));
  if (phases.flat().length !== writes.length) throw new Error("the model lacks a phase");

  const began = Date.now();
  for (let passes = 1; passes <= 2 * writes.length; passes += 1) {
    if (await pass(endpoints, phases)) return { duration: Date.now() - began, passes };
    await delay(REQUEUE_AFTER);
  }
  throw new Error("the serial model makes no progress");
}

async function pass(endpoints: Endpoints, phases: Write[][]) {
  for (const phase of phases) {
    const finished = await Promise.all(phase.map((write) => ensure(endpoints, write)));
    if (finished.includes(false)) return false;
  }
  return true;
}

async function ensure(endpoints: Endpoints, { id, body }: Write) {
  let reply = await callArm(endpoints, "GET", id);
  if (reply.status === 404) reply = await callArm(endpoints, "PUT", id, body);
  // A network takes one subnet's write at a time.
  if (reply.status === 429) return false;
  if (reply.status >= 300) throw new Error(`${id}: ${JSON.stringify(reply.body)}`);
  return reply.body.properties.provisioningState === "Succeeded";
}
