import { beforeAll, describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { Fleet, widget } from "./fleet.ts";

const SIZE = 1000;
const everyWidget = SIZE + 1;

describe(`with ${SIZE} objects, the timer`, { timeout: 5 * MINUTE }, () => {
  let fleet: Fleet;
  beforeAll(async () => {
    fleet = await Fleet.of(SIZE);
    await fleet.tick(5);
  }, 5 * MINUTE);

  it("scans only what is due, and starts the resyncs of a tick in few seconds", async () => {
    const before = fleet.forget().scanned;
    await fleet.tick(3);
    const seconds = new Set(fleet.runs.map(({ at }) => at));

    expect(fleet.runs.length).toBeGreaterThan(250);
    expect(fleet.scanned - before).toBe(fleet.runs.length + 3);
    expect(seconds.size).toBeLessThanOrEqual(fleet.runs.length / 16);
  });

  it("spreads what is due after an outage, behind a lost message and any new change", async () => {
    fleet.bus.copies = () => [];
    await fleet.apply(widget("lost"));
    fleet.bus.copies = () => [0];
    await fleet.pass(HOUR);
    const began = fleet.forget().clock.now();
    const tick = fleet.engine.sweep();
    await fleet.pass(10 * SECOND);
    await tick;
    const names = Array.from({ length: SIZE }, (_, n) => `w${n}`);
    const { ran } = fleet;
    const booked = names.findLast((name) => !ran.has(name))!;
    await fleet.apply(widget(booked, { watches: "shared", size: 2 }));
    await fleet.pass(MINUTE);

    expect(fleet.runs[0]).toEqual({ name: "lost", at: began });
    expect(fleet.runs.filter(({ name }) => name === booked)).toEqual([
      { name: booked, at: began + 10 * SECOND },
    ]);
    expect(fleet.ran.size).toBe(everyWidget + 1);
    expect(fleet.peakBusOperations).toBeLessThan(400);
  });

  it("shares the bus with a change that wakes them all", async () => {
    await fleet.forget().apply(widget("shared", { size: 2 }));
    await fleet.tick();

    expect(fleet.ran.size).toBeGreaterThanOrEqual(everyWidget);
    expect(fleet.peakBusOperations).toBeLessThan(500);
    expect(fleet.errors).toEqual([]);
  });
});
