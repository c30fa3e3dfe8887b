import { expect, it } from "vitest";
import { ThrottleStore } from "../../../shared/store/throttle-store.ts";
import { MemoryTable } from "../../support/memory-table.ts";

const scope = { subscription: "sub", principal: "app" };

it("keeps the latest of racing deadlines", async () => {
  const throttles = new ThrottleStore(new MemoryTable());
  await Promise.all(
    [2, 9, 5].map((until) => throttles.extend(scope, { until, code: `c${until}` })),
  );

  expect(await throttles.read(scope)).toEqual({ until: 9, code: "c9" });
});

it("holds for one principal in one subscription, in any case", async () => {
  const throttles = new ThrottleStore(new MemoryTable());
  await throttles.extend(scope, { until: 1, code: "c" });

  expect(await throttles.read({ subscription: "SUB", principal: "APP" })).toMatchObject({
    until: 1,
  });
  expect(await throttles.read({ ...scope, principal: "other" })).toBeUndefined();
  expect(await throttles.read({ ...scope, subscription: "other" })).toBeUndefined();
});
