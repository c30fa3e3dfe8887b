import { expect, test } from "vitest";
import { applySet, note, notesIn, worldWith } from "../cli/prune/sets.ts";

const [a, b, c] = [note("a"), note("b"), note("c")];

test("pruning loses track of nothing, and prunes nothing early, wherever it crashes", async () => {
  let crashAt = 0;
  for (; ; crashAt += 1) {
    const world = await worldWith(a, b);
    let writes = 0;
    const before = (request: string) => {
      if (!request.startsWith("GET") && writes++ === crashAt) throw new Error("crash");
    };
    const error = await applySet(world, [a, c], { before }).catch((thrown) => thrown);
    expect(await notesIn(world)).not.toEqual(["a"]);

    await applySet(world, [a]);

    expect(await notesIn(world)).toEqual(["a"]);
    if (!(error instanceof Error)) break;
  }
  expect(crashAt).toBe(5);
});

test("pruning never deletes what an apply that began meanwhile has reported as applied", async () => {
  let overtakeAt = 0;
  for (; ; overtakeAt += 1) {
    const world = await worldWith(a, b);
    let requests = 0;
    let second: Promise<unknown> | undefined;
    let hasRecorded = false;
    const before = async (request: string) => {
      if (hasRecorded && requests++ === overtakeAt) await (second = applySet(world, [a, b]));
      hasRecorded ||= request === "PATCH fleet";
    };
    const first = await applySet(world, [a], { before }).catch((thrown) => thrown);
    if (!second) break;

    expect(first.message).toMatch("another apply");
    expect(await notesIn(world)).toEqual(["a", "b"]);
  }
  expect(overtakeAt).toBeGreaterThan(5);
});
