import { expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { Fleet, widget } from "./fleet.ts";

const NEVER = new Promise<never>(() => {});

/** An edit and two resyncs. The function that makes one of the writes dies, and every message with it. */
async function play(doomed: number, when?: "before" | "after") {
  const fleet = await Fleet.of(0);
  await fleet.tick();
  let writes = 0;
  const arm = (target: object, method: string) => {
    const real = target[method].bind(target);
    target[method] = async (...args) => {
      if (writes++ !== doomed) return real(...args);
      if (when === "after") await real(...args);
      fleet.bus.loseMessages();
      return NEVER;
    };
  };
  for (const table of Object.values(fleet.tables)) {
    for (const method of ["put", "commit", "delete"]) arm(table, method);
  }
  arm(fleet.bus, "send");
  const pass = async (minutes: number) => {
    for (let minute = 0; minute < minutes; minute += 1) {
      void fleet.engine.sweep();
      await fleet.pass(MINUTE);
    }
  };

  // The audit that follows a new index would mend what this test is looking for.
  const armed = doomed;
  doomed = -1;
  await pass(5);
  [doomed, writes] = [armed, 0];
  void fleet.forget().apply(widget("new"));
  await pass(4);
  const isStored = fleet.tables.objects.rows().some(({ partition }) => partition.endsWith("!new"));
  const ranSoon = fleet.ran.has("new");
  await pass(10);
  const total = writes;
  doomed = -1;
  await pass(3);
  fleet.forget();
  await pass(10);
  return { total, isStored, ranSoon, resynced: [...fleet.ran].sort() };
}

it("loses no change and no resync, wherever a crash takes every message with it", async () => {
  const { total } = await play(-1);
  expect(total).toBeGreaterThan(20);

  for (let write = 0; write < total; write += 1) {
    for (const when of ["before", "after"] as const) {
      const { isStored, ranSoon, resynced } = await play(write, when);
      expect({ ranSoon, resynced }, `a crash ${when} write ${write}`).toEqual({
        ranSoon: isStored,
        resynced: isStored ? ["new", "shared"] : ["shared"],
      });
    }
  }
}, 60_000);
