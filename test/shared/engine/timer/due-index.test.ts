import { describe, expect, it } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { DUE_PARTITION, PROGRESS_ROW } from "../../../../shared/store/due-index.ts";
import { encodeRow } from "../../../../shared/store/row-format.ts";
import { Fleet, widget } from "./fleet.ts";

const entriesOf = ({ tables }: Fleet) =>
  tables.index.rows().filter(({ partition }) => partition === DUE_PARTITION);

async function erase(fleet: Fleet, isChosen: (row: string) => boolean) {
  for (const { row, etag } of entriesOf(fleet)) {
    if (isChosen(row)) await fleet.tables.index.delete(DUE_PARTITION, row, etag);
  }
}

const after = ({ clock }: Fleet, delay: number) =>
  new Promise<void>((resume) => clock.after(delay, resume));

/** A change is stored with its wake row, and its writer gets no further. */
function holdChange(fleet: Fleet, hold: (store: () => unknown) => Promise<unknown>) {
  fleet.intercept = ({ name }, proceed) => {
    if (name !== "commit") return proceed();
    fleet.intercept = (_, next) => next();
    return hold(proceed);
  };
  fleet.bus.copies = () => [];
  fleet.apply(widget("late")).catch(() => {});
}

describe("the timer still finds", () => {
  it("a change whose write timed out, and landed after the timer had looked", async () => {
    const fleet = await Fleet.of(0);
    holdChange(fleet, (store) => {
      void after(fleet, 90 * SECOND).then(store);
      return Promise.reject(new Error("timed out"));
    });
    await fleet.tick(2);
    fleet.bus.copies = () => [0];
    await fleet.tick(2);

    expect(fleet.ran).toContain("late");
  });

  it("a change whose writer was frozen until the timer had looked", async () => {
    const fleet = await Fleet.of(0);
    holdChange(fleet, async (store) => {
      await after(fleet, 150 * SECOND).then(store);
      fleet.intercept = () => Promise.reject(new Error("down"));
    });
    await fleet.tick(3);
    fleet.intercept = (_, proceed) => proceed();
    fleet.bus.copies = () => [0];
    await fleet.tick();

    expect(fleet.ran).toContain("late");
  });

  it("the rows of a release that kept no index, in its first tick", async () => {
    const fleet = await Fleet.of(3);
    await erase(fleet, () => true);
    await fleet.pass(HOUR);
    await fleet.tick();

    expect(fleet.ran.size).toBe(4);
  });

  it("rows whose entries are lost, at its next audit", async () => {
    const fleet = await Fleet.of(3);
    await fleet.tick(5);
    await erase(fleet.forget(), (row) => row !== PROGRESS_ROW);
    await fleet.pass(6 * HOUR);
    await fleet.tick(2);

    expect(fleet.ran.size).toBe(4);
  });
});

describe("the timer starts afresh if its progress", () => {
  it.each([
    ["cannot be read", () => ({ format: 99 })],
    ["is from a clock a day ahead", (now: number) => encodeRow({ bookedUntil: now + 24 * HOUR })],
  ])("%s", async (_, fieldsAt) => {
    const fleet = await Fleet.of(3);
    const fields = fieldsAt(fleet.clock.now());
    await fleet.tables.index.put(DUE_PARTITION, { action: "upsert", row: PROGRESS_ROW, fields });
    await fleet.tick(11);

    expect(fleet.ran.size).toBe(4);
  });
});

describe("a tick", () => {
  it("says when resyncs are far behind", async () => {
    const fleet = await Fleet.of(0);
    const read = await fleet.tables.index.get(DUE_PARTITION, PROGRESS_ROW);
    await fleet.store.due.saveProgress({ bookedUntil: fleet.clock.now() + 6 * MINUTE }, read);
    await fleet.tick(3);

    expect(fleet.warnings).toEqual([expect.stringContaining("resyncs are behind")]);
  });

  it("books resyncs although it has more to resend than it has time for", async () => {
    const fleet = await Fleet.of(0);
    await fleet.tick(5);
    fleet.bus.copies = () => [];
    for (let n = 0; n < 64; n += 1) await fleet.apply(widget(`lost${n}`));
    await fleet.pass(HOUR);
    fleet.bus.copies = () => [0];
    fleet.intercept = ({ args: [partition, row] }, proceed) =>
      String(partition).includes("!lost") && row === "run"
        ? after(fleet, 10 * SECOND).then(proceed)
        : proceed();
    await fleet.forget().tick();

    expect(fleet.ran).toContain("shared");
    expect(fleet.warnings).toContainEqual(expect.stringContaining("left work"));
  });

  it("may run beside another: each resync starts once, and keeps one entry", async () => {
    const fleet = await Fleet.of(5);
    await fleet.pass(HOUR);
    await Promise.all([fleet.engine.sweep(), fleet.engine.sweep()]);
    await fleet.pass(0);
    expect(fleet.runs).toHaveLength(6);

    await fleet.tick(11);
    expect(fleet.runs).toHaveLength(12);
    expect(entriesOf(fleet)).toHaveLength(6 + 1);
  });

  it("stops in time when the table is slow, and the next ones finish the work", async () => {
    const fleet = await Fleet.of(60);
    await fleet.tick();
    await fleet.pass(HOUR);
    fleet.intercept = ({ name, args }, proceed) =>
      name === "get" && args[1] === "object" ? after(fleet, 20 * SECOND).then(proceed) : proceed();
    await fleet.forget().tick();
    fleet.intercept = (_, proceed) => proceed();
    expect(fleet.ran.size).toBeLessThan(61);

    await fleet.tick();
    expect(fleet.ran.size).toBe(61);
  });

  it("gets past more rows that always fail than it has time for", async () => {
    const fleet = await Fleet.of(90);
    await fleet.apply(widget("sound"));
    await fleet.tick(6);
    await fleet.pass(HOUR);
    const sick = /!w\d+$/;
    fleet.intercept = async ({ args: [partition] }, proceed) => {
      if (!sick.test(String(partition))) return proceed();
      await after(fleet, 29 * SECOND);
      throw new Error("timed out");
    };
    await fleet.forget().tick(3);

    expect(fleet.ran).toEqual(new Set(["shared", "sound"]));
    expect(fleet.errors.length).toBeGreaterThanOrEqual(90);

    fleet.intercept = (_, proceed) => proceed();
    await fleet.tick();
    expect(fleet.ran.size).toBe(92);
  });

  it("books its resyncs after those of the tick before", async () => {
    const fleet = await Fleet.of(150);
    await fleet.tick();
    await fleet.pass(HOUR);
    const held = entriesOf(fleet).slice(-50);
    await erase(fleet.forget(), (row) => held.some((each) => each.row === row));
    await fleet.engine.sweep();
    const writes = held.map(({ row, fields }) => ({ action: "upsert", row, fields }) as const);
    await fleet.tables.index.commit(DUE_PARTITION, writes);
    await fleet.engine.sweep();
    await fleet.pass(MINUTE);

    const seconds = [...new Set(fleet.runs.map(({ at }) => at))];
    const perSecond = seconds.map((second) => fleet.runs.filter(({ at }) => at === second).length);
    expect(perSecond).toEqual([32, 32, 32, 32, 23]);
  });
});
