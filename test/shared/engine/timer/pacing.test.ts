import { expect, it } from "vitest";
import { MINUTE } from "../../../../shared/runtime/clock.ts";
import { Fleet, widget } from "./fleet.ts";

it("a large fan-out does not put off a poll that comes before the object's turn", async () => {
  const fleet = await Fleet.of(26);
  const pollAt = fleet.clock.now() + 100;
  // By name, the last but one of the first page.
  fleet.polls.set("w7", pollAt);
  await fleet.apply(widget("w7", { watches: "shared", size: 2 }));
  await fleet.pass(0);
  await fleet.forget().apply(widget("shared", { size: 2 }));
  await fleet.pass(MINUTE);

  expect(fleet.runs.find(({ name }) => name === "w7")?.at).toBe(pollAt);
  expect(fleet.runs.find(({ name }) => name === "w6")?.at).toBeGreaterThan(pollAt);
});
