// What many stored networks cost against few, counted on the virtual clock.
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { identity } from "../../support/manifests.ts";
import { atMost, say, seconds, type Result } from "../result.ts";
import { FEW, INTERVAL, MANY, thousands } from "./sizes.ts";
import { VirtualFleet } from "./virtual-fleet.ts";

const BUS_LIMIT = 500;
/** An edit of the identity is followed through two ticks of the timer, and not to its end. */
const AFTER_EDIT = 2.5 * MINUTE;
/** For the follow-ups that the outage has left. */
const CALMING = MINUTE;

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
      `all resynced within ${seconds(outage.duration)}, ${thousands(outage.failed)} failed runs`,
    ),
    peak(
      "edit",
      "The same, after an edit of the identity that all use",
      `${thousands(edit.succeeded)} ran in the ${seconds(AFTER_EDIT)} observed, ${thousands(edit.failed)} failed runs`,
    ),
  ];
}

/** The outage comes first, so that no resync at rest is a copy's first. */
async function scenarios(size: number) {
  const fleet = await VirtualFleet.afterOutage(size);
  const observe = async (name: string, isOver: Parameters<typeof fleet.observe>[0]) => {
    const counts = await fleet.observe(isOver);
    say(`${size} networks, ${name}: ${JSON.stringify(counts)}`);
    return counts;
  };
  const outage = await observe("after an outage", (_, succeeded) => succeeded >= size);
  await fleet.observe((elapsed) => elapsed >= CALMING);
  const steady = await observe("at rest", (elapsed) => elapsed >= INTERVAL);
  if (steady.succeeded < size || steady.failed > 0) {
    throw new Error(
      `at rest, ${steady.succeeded} of ${size} resynced, and ${steady.failed} failed`,
    );
  }
  await fleet.world.api.apply(identity({ clientID: "00000000-0000-4000-8000-000000000004" }));
  const edit = await observe("after the edit", (elapsed) => elapsed >= AFTER_EDIT);
  return { outage, steady, edit };
}
