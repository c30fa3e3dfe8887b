import { describe, expect, it } from "vitest";
import { Budget, type Priority } from "../../../../shared/azure/client/budget.ts";
import { SECOND } from "../../../../shared/runtime/clock.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";

const reads = (count: number) => ({ reads: count, writes: 0, deletes: 0 });

function budgetWith(tokens: number, latency = 0) {
  const clock = new VirtualClock();
  const budget = new Budget({ reads: 25, writes: 10, deletes: 10 }, clock);
  budget.note({ "x-ms-ratelimit-remaining-subscription-reads": String(tokens) }, latency);
  return { budget, clock };
}

function countUntilRefused(attempt: () => boolean) {
  let count = 0;
  while (count < 1000 && attempt()) count += 1;
  return count;
}

it.for<[number, Priority[]]>([
  [200, ["repair", "waiter", "newcomer"]],
  [50, ["repair", "waiter"]],
  [20, ["repair"]],
  [0, []],
])("with %i tokens left, admits %j", ([tokens, admitted]) => {
  const priorities: Priority[] = ["repair", "waiter", "newcomer"];
  const isAdmitted = (priority: Priority) =>
    budgetWith(tokens).budget.admit(reads(1), priority, false);
  expect(priorities.filter(isAdmitted)).toEqual(admitted);
});

it("has a repair wait only for an empty bucket to refill, and not for the queue", () => {
  const { budget, clock } = budgetWith(0);
  const last = budget.enqueue(reads(500), "newcomer");
  const at = budget.enqueue(reads(10), "repair");
  expect(last - clock.now()).toBeGreaterThan(20 * SECOND);
  expect(at - clock.now()).toBeLessThan(SECOND);

  clock.advance(at - clock.now());
  expect(budget.admit(reads(10), "repair", false)).toBe(true);
});

it("grants repairs a third of the refill", () => {
  const { budget, clock } = budgetWith(200);
  expect(countUntilRefused(() => budget.grantRepair(reads(11)))).toBe(4);
  clock.advance(4 * SECOND);
  expect(countUntilRefused(() => budget.grantRepair(reads(11)))).toBe(3);
});

describe("bulk work", () => {
  it("yields while ARM has yet to answer for the work before it, and other work does not", () => {
    const { budget, clock } = budgetWith(250, 300);
    expect(countUntilRefused(() => budget.admit(reads(2), "newcomer", true))).toBe(10);
    expect(budget.admit(reads(2), "newcomer", false)).toBe(true);

    clock.advance(budget.enqueue(reads(2), "newcomer") - clock.now());
    expect(budget.admit(reads(2), "waiter", true)).toBe(true);
  });

  it("does not yield to one large phase, which holds one call as any other does", () => {
    const { budget } = budgetWith(250, 300);
    expect(budget.admit({ reads: 100, writes: 100, deletes: 0 }, "newcomer", true)).toBe(true);
    expect(budget.admit(reads(2), "newcomer", true)).toBe(true);
  });

  it("is limited only by the tokens if ARM answers at once", () => {
    const { budget } = budgetWith(250);
    expect(countUntilRefused(() => budget.admit(reads(2), "newcomer", true))).toBeGreaterThan(70);
  });
});
