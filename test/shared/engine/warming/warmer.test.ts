import { expect, it } from "vitest";
import type { Bus } from "../../../../shared/bus/bus.ts";
import { WARM_UP_INTERVAL } from "../../../../shared/engine/warming/schedule.ts";
import { SharedWarmer } from "../../../../shared/engine/warming/warmer.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { jsonLog } from "../../../../shared/runtime/log.ts";
import { WarmUpStore } from "../../../../shared/store/warm-up-store.ts";
import { MemoryTable } from "../../../support/memory-table.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

const END = 10 * MINUTE;
const timesFrom = (first: number) =>
  Array.from(
    { length: (END - first) / WARM_UP_INTERVAL + 1 },
    (_, n) => first + n * WARM_UP_INTERVAL,
  );

/** Processes that each ask to keep one function warm until `END`, as for a live release. */
function installation() {
  const clock = new VirtualClock(0);
  const store = new WarmUpStore(new MemoryTable());
  const sent: number[] = [];
  const warnings: string[] = [];
  const limits = { sends: Infinity };
  const bus: Bus = {
    async send(_queue, _body, { at = 0 } = {}) {
      if (sent.length >= limits.sends) throw new Error("the bus is busy");
      sent.push(at);
    },
  };
  const log = jsonLog({ info() {}, warn: (line) => warnings.push(line), error() {} });
  const newProcess = () => {
    const warmer = new SharedWarmer({ store, bus, clock, log });
    return () => {
      warmer.keepWarm({ functions: ["step"], from: clock.now(), until: END });
      return new Promise((resume) => setImmediate(resume));
    };
  };
  return { clock, store, sent, warnings, limits, newProcess };
}

it("leaves to another process the warm-ups that the bus refused", async () => {
  const { sent, limits, newProcess } = installation();
  limits.sends = 2;
  await newProcess()();
  limits.sends = Infinity;
  await newProcess()();

  expect(sent).toEqual(timesFrom(0));
});

it("tries again itself after an interval, and warns once", async () => {
  const { clock, sent, warnings, limits, newProcess } = installation();
  const ask = newProcess();
  limits.sends = 0;
  await ask();
  clock.advance(SECOND);
  await ask();
  limits.sends = Infinity;
  clock.advance(WARM_UP_INTERVAL);
  await ask();

  expect(sent).toEqual(timesFrom(WARM_UP_INTERVAL));
  expect(warnings).toHaveLength(1);
});

it("is not put off by a time far in the future, as from a wrong clock", async () => {
  const { store, sent, newProcess } = installation();
  await store.save({ step: [1000 * END] }, undefined);
  await newProcess()();

  expect(sent).toEqual(timesFrom(0));
});
