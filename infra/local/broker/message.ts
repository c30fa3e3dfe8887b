import { randomUUID } from "node:crypto";
import rhea, { type Message } from "rhea";
import { BrokerError } from "./errors.ts";

/** The Basic and Standard tiers' limit, for one message or one batch. */
export const MAX_MESSAGE_SIZE = 256 * 1024;

const SCHEDULED_STATE = 2;

export type Properties = Record<string, unknown>;

export interface StoredMessage {
  sequence: number;
  queue: string;
  /** The AMQP message, encoded. */
  payload: Buffer;
  /** When it joined the queue or, while it is scheduled, when it will. */
  enqueuedAt: number;
  scheduled: boolean;
  timeToLive?: number | undefined;
  /** Deliveries that ended in an abandon or a lost lock. */
  failures: number;
}

/** A message as a client sent it. */
export interface Submission {
  payload: Buffer;
  scheduledFor: number | undefined;
  timeToLive: number | undefined;
}

export function submissionOf(message: Partial<Message>): Submission {
  // Service Bus gives every message an id, and the SDK's lock renewal depends on it.
  const payload = rhea.message.encode({ ...message, message_id: message.message_id ?? newId() });
  checkSize(payload);
  const scheduledFor: unknown = message.message_annotations?.["x-opt-scheduled-enqueue-time"];
  return {
    payload,
    scheduledFor: scheduledFor instanceof Date ? scheduledFor.getTime() : undefined,
    timeToLive: message.ttl,
  };
}

export function jsonSubmission(body: unknown): Submission {
  return submissionOf({ body: rhea.message.data_section(Buffer.from(JSON.stringify(body))) });
}

/** A batch is an envelope with one encoded message in each data section. */
export function batchSubmissions(envelope: Buffer): Submission[] {
  checkSize(envelope);
  const { content } = decode(envelope).body as { content: Buffer | Buffer[] };
  return [content].flat().map((encoded) => submissionOf(decode(encoded)));
}

export function withProperties(message: StoredMessage, properties: Properties): StoredMessage {
  if (Object.keys(properties).length === 0) return message;
  const decoded = decode(message.payload);
  decoded.application_properties = { ...decoded.application_properties, ...properties };
  return { ...message, payload: rhea.message.encode(decoded) };
}

/** The message as a receiver gets it, with what the broker knows about it. */
export function annotated(message: StoredMessage, lockedUntil?: number): Message {
  const decoded = decode(message.payload);
  return {
    ...decoded,
    delivery_count: message.failures,
    message_annotations: {
      ...decoded.message_annotations,
      "x-opt-sequence-number": rhea.types.wrap_long(message.sequence),
      "x-opt-enqueued-time": new Date(message.enqueuedAt),
      ...(message.scheduled && { "x-opt-message-state": rhea.types.wrap_int(SCHEDULED_STATE) }),
      ...(lockedUntil !== undefined && { "x-opt-locked-until": new Date(lockedUntil) }),
    },
  };
}

export function decode(payload: Buffer): Message {
  return { body: undefined, ...Object.fromEntries(Object.entries(rhea.message.decode(payload))) };
}

function checkSize({ length }: Buffer): void {
  if (length <= MAX_MESSAGE_SIZE) return;
  throw new BrokerError("tooLarge", `${length} bytes is over the limit of ${MAX_MESSAGE_SIZE}`);
}

function newId(): string {
  return randomUUID().replaceAll("-", "");
}
