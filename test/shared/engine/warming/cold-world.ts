import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import type { Manifest } from "../../../../shared/model/object.ts";
import { AZURE_LATENCY } from "../../../support/platform.ts";
import type { World } from "../../../support/world.ts";

/** Azure's latencies, and functions that take this many seconds to start. */
export function cold(seconds: number) {
  return { platform: { coldStart: seconds * SECOND, latency: AZURE_LATENCY } };
}

/** Lets every function go cold, then times a job in seconds, to the next half. */
export async function timed(world: World, start: () => Promise<unknown>, isDone: () => unknown) {
  await world.pass(5 * MINUTE);
  world.platform?.resetCounts();
  const began = world.clock.now();
  await start();
  while (!(await isDone())) {
    if (world.clock.now() - began > 20 * MINUTE) throw new Error("the job did not finish");
    await world.pass(SECOND / 2);
  }
  return (world.clock.now() - began) / SECOND;
}

export async function isCurrent({ api }: World, object: Manifest) {
  const [ready, { metadata }] = await Promise.all([api.condition(object), api.get(object)]);
  return ready?.status === "True" && ready.observedGeneration === metadata.generation;
}

/** The calls to the bus and the table that warming makes in two resync intervals, once at rest. */
export async function warmingAtRest(world: World) {
  await world.pass(11 * MINUTE);
  const calls: string[] = [];
  world.interceptWarming = ({ label }, proceed) => {
    calls.push(label);
    return proceed();
  };
  await world.pass(20 * MINUTE);
  return calls;
}
