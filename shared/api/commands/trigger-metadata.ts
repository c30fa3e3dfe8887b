import { z } from "zod";
import type { CommandMessage } from "./receiver.ts";

/** The properties in which a sender's own text arrives. */
export type Texts = Partial<Record<"messageId" | "correlationId" | "replyTo", unknown>>;

/** The host may write a UTC time without its zone, which would be read as local. */
const utcTime = z
  .string()
  .transform((time) => Date.parse(/(Z|[+-]\d\d:\d\d)$/i.test(time) ? time : `${time}Z`))
  .pipe(z.number());

const count = z.union([z.number(), z.string()]).transform(Number).pipe(z.int());

const brokerProperties = z.object({
  sequenceNumber: count,
  deliveryCount: count,
  enqueuedTimeUtc: utcTime,
});

/**
 * Reads what the Functions host says about a message. Its library parses any text that is JSON,
 * so that an id of `1.50` arrives as 1.5. Only then is `original` asked for what was sent.
 */
export async function readTriggerMetadata(
  metadata: Record<string, unknown>,
  original: (sequence: number) => Promise<Texts | undefined>,
): Promise<Omit<CommandMessage, "body">> {
  const {
    sequenceNumber: sequence,
    deliveryCount,
    enqueuedTimeUtc,
  } = brokerProperties.parse(metadata);
  const given: Texts = metadata;
  const isIntact = [given.messageId, given.correlationId, given.replyTo].every(
    (value) => value === undefined || value === null || typeof value === "string",
  );
  const { messageId, correlationId, replyTo } = isIntact
    ? given
    : ((await original(sequence)) ?? given);
  return {
    sequence,
    enqueuedAt: enqueuedTimeUtc,
    deliveryCount,
    messageId: asText(messageId) ?? "",
    correlationId: asText(correlationId),
    replyTo: asText(replyTo),
  };
}

function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  return typeof value === "string" ? value : JSON.stringify(value);
}
