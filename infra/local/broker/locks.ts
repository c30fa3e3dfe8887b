import { randomBytes } from "node:crypto";
import { alarmAt } from "./alarm.ts";
import { BrokerError } from "./errors.ts";
import type { StoredMessage } from "./message.ts";

export interface Lock {
  /** Sixteen bytes, in hex. */
  token: string;
  until: number;
}

interface Held {
  message: StoredMessage;
  holder: object;
  cancelExpiry: () => void;
}

/** The messages of one queue that receivers are working on. */
export class Locks {
  readonly #held = new Map<string, Held>();

  constructor(
    private readonly duration: number,
    private readonly onLost: (message: StoredMessage) => void,
  ) {}

  messages(): StoredMessage[] {
    return [...this.#held.values()].map(({ message }) => message);
  }

  take(message: StoredMessage, holder: object, token = randomBytes(16).toString("hex")): Lock {
    const until = Date.now() + this.duration;
    const cancelExpiry = alarmAt(until, () => this.onLost(this.release(token).message));
    this.#held.set(token, { message, holder, cancelExpiry });
    return { token, until };
  }

  renew(token: string): Lock {
    const { message, holder } = this.release(token);
    return this.take(message, holder, token);
  }

  release(token: string): Held {
    const held = this.#held.get(token);
    if (!held) throw new BrokerError("lockLost", "the lock has expired, or the message is gone");
    held.cancelExpiry();
    this.#held.delete(token);
    return held;
  }

  releaseAllOf(holder: object): void {
    const lost = [...this.#held].filter(([, held]) => held.holder === holder);
    for (const [token] of lost) this.onLost(this.release(token).message);
  }

  clear(): void {
    for (const token of this.#held.keys()) this.release(token);
  }
}
