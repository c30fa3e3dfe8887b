import type { Delivery, EventContext, Sender } from "rhea";
import { answerDelivery } from "./disposition.ts";
import { unsupported } from "./errors.ts";
import { annotated, type Properties } from "./message.ts";
import type { Queue, Settlement } from "./queue.ts";

const SETTLED_ON_SEND = 1;

// rhea has these, but its typings leave them out.
interface SenderState {
  credit: number;
  delivery_count: number;
  local: { attach: { snd_settle_mode: number; rcv_settle_mode: number } };
  connection: { _register(): void };
}

interface RemoteOutcome {
  undeliverable_here?: boolean;
  message_annotations?: Properties;
  error?: { info?: Properties };
}

/**
 * Feeds a queue to a client's receiver. Locks belong to the connection and outlive the link, as
 * the SDK expects. Returns the function that stops the feed.
 */
export function feedReceiver(link: Sender, queue: Queue): () => void {
  const state = link as unknown as SenderState;
  state.local.attach.snd_settle_mode = link.snd_settle_mode;
  state.local.attach.rcv_settle_mode = link.rcv_settle_mode;

  const tokens = new WeakMap<Delivery, string>();
  // rhea spends credit only when it writes, a tick later, so deliveries are counted here.
  let handedOver = 0;
  let attached = false;
  const used = (): number => Math.max(handedOver, state.delivery_count);
  const unsubscribe = queue.subscribe({
    holder: link.snd_settle_mode === SETTLED_ON_SEND ? undefined : link.connection,
    hasCredit: () =>
      attached && link.is_open() && link.sendable() && used() < state.delivery_count + state.credit,
    deliver(message, lock) {
      handedOver = used() + 1;
      const delivery = link.send(annotated(message, lock?.until), lock && tagOf(lock.token));
      if (lock) tokens.set(delivery, lock.token);
    },
  });

  // Deferred, because rhea would write a transfer ahead of an attach that is due in the same tick.
  const useCredit = (): void => {
    setImmediate(() => {
      attached = true;
      queue.dispatch();
      link.set_drained(true);
      state.connection._register();
    });
  };
  link.on("sendable", useCredit).on("sender_draining", useCredit);

  const onOutcome = (event: string, read: (remote: RemoteOutcome) => Settlement): void => {
    link.on(event, ({ delivery }: EventContext) => {
      const token = delivery && tokens.get(delivery);
      if (!delivery || !token) return;
      tokens.delete(delivery);
      answerDelivery(delivery, () => queue.settle(token, read(delivery.remote_state ?? {})));
    });
  };
  onOutcome("accepted", () => ({ outcome: "complete" }));
  onOutcome("released", () => ({ outcome: "abandon" }));
  onOutcome("rejected", ({ error }) => ({ outcome: "deadLetter", properties: error?.info }));
  onOutcome("modified", ({ undeliverable_here, message_annotations }) => {
    if (undeliverable_here) throw unsupported("deferring messages");
    return { outcome: "abandon", properties: message_annotations };
  });
  return unsubscribe;
}

/** A delivery tag is the lock token in the byte order of a .NET GUID. */
function tagOf(token: string): Buffer {
  const tag = Buffer.from(token, "hex");
  tag.subarray(0, 4).swap32();
  tag.subarray(4, 8).swap16();
  return tag;
}
