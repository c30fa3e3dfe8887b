import rhea from "rhea";
import { z } from "zod";
import { BrokerError, unsupported } from "./errors.ts";
import { annotated, decode, submissionOf } from "./message.ts";
import type { Queue, Settlement } from "./queue.ts";

const AMQP_LONG = 0x81;
const AMQP_TIMESTAMP = 0x83;

const bytes = z.instanceof(Buffer);
const lockTokens = z.array(bytes.transform((token) => token.toString("hex")));

const OUTCOMES: Record<string, Settlement["outcome"]> = {
  completed: "complete",
  abandoned: "abandon",
  suspended: "deadLetter",
};

type Operation = (queue: Queue, body: unknown) => object;

const OPERATIONS = new Map<string, Operation>([
  ["com.microsoft:schedule-message", schedule],
  ["com.microsoft:cancel-scheduled-message", cancel],
  ["com.microsoft:renew-lock", renewLocks],
  ["com.microsoft:peek-message", peek],
  ["com.microsoft:update-disposition", settle],
]);

/** Carries out a request to a queue's $management address, and returns the reply's body. */
export function manage(queue: Queue, name: string, body: unknown): object {
  const operation = OPERATIONS.get(name);
  if (!operation) throw unsupported(name);
  try {
    return operation(queue, body);
  } catch (error) {
    throw error instanceof z.ZodError ? new BrokerError("invalid", z.prettifyError(error)) : error;
  }
}

const scheduleRequest = z.object({ messages: z.array(z.object({ message: bytes })) });

function schedule(queue: Queue, body: unknown): object {
  const { messages } = scheduleRequest.parse(body);
  const sequences = queue.send(messages.map(({ message }) => submissionOf(decode(message))));
  return { "sequence-numbers": rhea.types.wrap_array(sequences, AMQP_LONG, undefined) };
}

const cancelRequest = z.object({ "sequence-numbers": z.array(z.number()) });

function cancel(queue: Queue, body: unknown): object {
  for (const sequence of cancelRequest.parse(body)["sequence-numbers"]) queue.cancel(sequence);
  return {};
}

const renewRequest = z.object({ "lock-tokens": lockTokens });

function renewLocks(queue: Queue, body: unknown): object {
  const tokens = renewRequest.parse(body)["lock-tokens"];
  const expirations = tokens.map((token) => queue.locks.renew(token).until);
  return { expirations: rhea.types.wrap_array(expirations, AMQP_TIMESTAMP, undefined) };
}

const peekRequest = z.object({ "from-sequence-number": z.number(), "message-count": z.number() });

function peek(queue: Queue, body: unknown): object {
  const request = peekRequest.parse(body);
  const found = queue.peek(request["from-sequence-number"], request["message-count"]);
  return { messages: found.map((held) => ({ message: rhea.message.encode(annotated(held)) })) };
}

const settleRequest = z.object({
  "lock-tokens": lockTokens,
  "disposition-status": z.string(),
  "deadletter-reason": z.string().optional(),
  "deadletter-description": z.string().optional(),
  "properties-to-modify": z.record(z.string(), z.unknown()).optional(),
});

/** The SDK settles this way once the link that delivered the message has closed. */
function settle(queue: Queue, body: unknown): object {
  const request = settleRequest.parse(body);
  const outcome = OUTCOMES[request["disposition-status"]];
  if (!outcome) throw unsupported("deferring messages");
  const properties = {
    ...request["properties-to-modify"],
    ...(outcome === "deadLetter" && {
      DeadLetterReason: request["deadletter-reason"],
      DeadLetterErrorDescription: request["deadletter-description"],
    }),
  };
  for (const token of request["lock-tokens"]) queue.settle(token, { outcome, properties });
  return {};
}
