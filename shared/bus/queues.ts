export interface PeekedMessage {
  /** When it joined the queue. */
  enqueuedAt: number;
  /** Not yet due. */
  scheduled: boolean;
  deadLetterReason?: string | undefined;
}

export interface PeekOptions {
  limit: number;
  deadLetters?: boolean;
}

export class QueueError extends Error {
  override readonly name = "QueueError";

  constructor(
    readonly reason: "Missing" | "Forbidden" | "Unreachable",
    message: string,
  ) {
    super(message);
  }
}

/** What the Receiver and Sender roles show of a queue. No call changes it; each throws QueueError. */
export interface Queues {
  /** Oldest first, less the warm-ups that are not yet due. */
  peek(queue: string, options: PeekOptions): Promise<PeekedMessage[]>;
  /** Does all that sending takes, short of the message. */
  trySending(queue: string): Promise<void>;
}
