import { getEventListeners } from "node:events";
import { expect, it, vi } from "vitest";
import { withTimeout } from "../../../shared/runtime/timeout.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";

const call = { scope: "call", limit: 1000 } as const;
const never: (signal: AbortSignal) => Promise<never> = () => new Promise<never>(() => {});

it("passes on the work's outcome, and leaves no timer or listener", async () => {
  const clock = new VirtualClock();
  const within = new AbortController().signal;

  expect(await withTimeout(clock, { ...call, within }, async () => "done")).toBe("done");
  await expect(
    withTimeout(clock, { ...call, within }, () => Promise.reject(new Error("own"))),
  ).rejects.toThrow("own");
  expect(clock.nextAt).toBeUndefined();
  expect(getEventListeners(within, "abort")).toEqual([]);
});

it("aborts when what remains is spent, though the work ignores it, and names the whole limit", async () => {
  const clock = new VirtualClock();
  const work = vi.fn<typeof never>(never);
  const running = withTimeout(clock, { ...call, remaining: 400 }, work);
  const [signal] = work.mock.calls[0]!;

  clock.advance(399);
  expect(signal.aborted).toBe(false);
  clock.advance(1);
  expect(signal.aborted).toBe(true);
  await expect(running).rejects.toThrow("the call did not finish within 1 s");
});

it.each([
  [500, "phase"],
  [2000, "call"],
])("with an enclosing limit of %i ms, blames the %s", async (limit, scope) => {
  const clock = new VirtualClock();
  let inner: Promise<never> | undefined;
  const outer = withTimeout(
    clock,
    { scope: "phase", limit },
    (within) => (inner = withTimeout(clock, { ...call, within }, never)),
  );
  clock.advance(1000);

  await expect(outer).rejects.toMatchObject({ scope });
  await expect(inner).rejects.toMatchObject({ scope });
});

it.each([
  [{ remaining: 0 }, "did not finish"],
  [{ within: AbortSignal.abort(new Error("outer")) }, "outer"],
])("starts no work when the time is already up: %j", async (timeout, message) => {
  const work = vi.fn<typeof never>(never);

  await expect(withTimeout(new VirtualClock(), { ...call, ...timeout }, work)).rejects.toThrow(
    message,
  );
  expect(work).not.toHaveBeenCalled();
});
