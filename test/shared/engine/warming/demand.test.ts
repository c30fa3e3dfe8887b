import { expect, it } from "vitest";
import * as demand from "../../../../shared/engine/warming/demand.ts";
import { HOUR, MINUTE, SECOND, timestamp } from "../../../../shared/runtime/clock.ts";

const NOW = 100 * HOUR;

/** An object that has just made progress after a change, and whose next poll is in 10 s. */
const USUAL = {
  trigger: "Change",
  phaseOutcome: "Waiting",
  severity: "Info",
  isPaused: false,
  idleFor: 0,
  hasWork: undefined as boolean | undefined,
  isLive: false,
  dueIn: 10 * SECOND,
};

/** Until how many seconds from now each moment of a job keeps its functions warm. */
function warmFor(differences: Partial<typeof USUAL>) {
  const given = { ...USUAL, ...differences };
  const ready = {
    type: "Ready",
    status: "False",
    severity: given.severity,
    observedGeneration: 1,
    lastTransitionTime: timestamp(NOW - given.idleFor),
  };
  const object = {
    metadata: { generation: 1 },
    spec: { paused: given.isPaused },
    status: { conditions: [ready] },
  } as never;
  const warming = { hasWork: () => given.hasWork, staysWarm: () => given.isLive };
  const work = { job: { warming }, pipeline: { phases: [{ name: "step" }] } };
  const run = { trigger: given.trigger, phases: [{ outcome: given.phaseOutcome }] };
  const step = { object, work, run, row: {} } as never;
  const next = { run: { notBefore: NOW + given.dueIn }, resyncAt: Infinity } as never;
  const seconds = (each?: { until: number }) => (each ? (each.until - NOW) / SECOND : 0);
  return {
    write: seconds(demand.demandOfChange(object, ["step"], NOW)),
    wake: seconds(demand.demandOfWake(step, NOW)),
    phase: seconds(demand.demandOfPhase(step, NOW)),
    close: seconds(demand.demandOfClose(step, { object, outcome: "Waiting" }, next, NOW)),
  };
}

const polling = { trigger: "FollowUp", idleFor: 11 * MINUTE };

it.each([
  ["is making progress", {}, { write: 40, wake: 40, phase: 40, close: 50 }],
  ["is paused", { isPaused: true }, { write: 0, wake: 0, phase: 0, close: 0 }],
  ["is failing", { severity: "Error" }, { write: 40, wake: 0, phase: 0, close: 0 }],
  ["has a phase that timed out", { phaseOutcome: "TimedOut" }, { phase: 0 }],
  ["has no work", { hasWork: false }, { phase: 0, close: 0 }],
  ["is in a resync", { trigger: "Resync" }, { phase: 0, close: 0 }],
  ["finds work in a resync", { trigger: "Resync", hasWork: true }, { phase: 40, close: 50 }],
  ["has polled for over 10 minutes", polling, { phase: 0, close: 0 }],
  ["has waited as long for Azure", { ...polling, hasWork: true }, { phase: 40, close: 50 }],
  [
    "has waited over an hour for Azure",
    { ...polling, hasWork: true, idleFor: 61 * MINUTE },
    { phase: 0, close: 0 },
  ],
  ["is a live release", { ...polling, isLive: true }, { close: 130 }],
  ["is a live release that rests for a day", { isLive: true, dueIn: 24 * HOUR }, { close: 1920 }],
])("bounds the warming of an object that %s", (_, differences, expected) => {
  expect(warmFor(differences)).toMatchObject(expected);
});
