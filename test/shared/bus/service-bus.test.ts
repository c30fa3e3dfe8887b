import { ServiceBusError, type ServiceBusClient } from "@azure/service-bus";
import { expect, it } from "vitest";
import { ServiceBus } from "../../../shared/bus/service-bus.ts";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { TimeoutError } from "../../../shared/runtime/timeout.ts";
import { VirtualClock } from "../../support/virtual-clock.ts";

const working = () => Promise.resolve();
const silent = () => new Promise<void>(() => {});
const detached = () => Promise.reject(new ServiceBusError("link detached", "GeneralError"));
const busy = () => Promise.reject(new ServiceBusError("throttled", "ServiceBusy"));

/** Each sender that is created behaves, for good, as the next of these. */
function busWith(...links: (() => Promise<void>)[]) {
  const calls: string[] = [];
  let created = 0;
  const createSender = () => {
    const index = created++;
    return {
      sendMessages() {
        calls.push(`send ${index}`);
        return links[index]!();
      },
      close: async () => void calls.push(`close ${index}`),
    };
  };
  const clock = new VirtualClock();
  const bus = new ServiceBus({ createSender } as unknown as ServiceBusClient, clock, SECOND);
  return { send: () => bus.send("work", {}), calls, clock };
}

it("sends on a new link, and keeps it, when the old one has been dropped", async () => {
  const { send, calls } = busWith(detached, working);
  await send();
  await send();

  expect(calls).toEqual(["send 0", "close 0", "send 1", "send 1"]);
});

it("replaces a link once for all the sends that it failed", async () => {
  const { send, calls } = busWith(detached, working);
  await Promise.all([send(), send()]);

  expect(calls).toEqual(["send 0", "send 0", "close 0", "send 1", "send 1"]);
});

it("gives up after the second link", async () => {
  await expect(busWith(detached, detached, working).send()).rejects.toThrow("link detached");
});

it("does not reuse a link that went silent", async () => {
  const { send, calls, clock } = busWith(silent, working);
  const sending = send();
  clock.advance(SECOND);
  await expect(sending).rejects.toThrow(TimeoutError);
  await send();

  expect(calls).toEqual(["send 0", "close 0", "send 1"]);
});

it("does not press a namespace that is throttling", async () => {
  const { send, calls } = busWith(busy, working);

  await expect(send()).rejects.toThrow("throttled");
  expect(calls).toEqual(["send 0"]);
});
