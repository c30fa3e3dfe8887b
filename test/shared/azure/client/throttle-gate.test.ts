import { expect, it } from "vitest";
import { ThrottleGate } from "../../../../shared/azure/client/throttle-gate.ts";
import { ThrottleStore } from "../../../../shared/store/throttle-store.ts";
import { MemoryTable } from "../../../support/memory-table.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

const scope = { subscription: "sub", principal: "app" };

it("stores the latest deadline when two rounds of calls are throttled at once", async () => {
  const throttles = new ThrottleStore(new MemoryTable());
  const gate = new ThrottleGate(throttles, scope, new VirtualClock());
  const deadlines = Array.from({ length: 20 }, (_, index) => index + 1);

  await Promise.all(deadlines.map((until) => gate.close({ until, code: "TooManyRequests" })));

  expect(await throttles.read(scope)).toMatchObject({ until: 20 });
});
