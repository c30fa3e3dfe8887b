import { QueueError, type PeekedMessage, type Queues } from "../../bus/queues.ts";
import { MINUTE, timestamp, type Clock } from "../../runtime/clock.ts";
import { count, failed, ok, someOf, warning, type Check } from "../../model/doctor-check.ts";

const MOST_PEEKED = 1000;
/** Well beyond the two minutes that a function has been seen to take to wake. */
const LONGEST_WAIT = 5 * MINUTE;

export async function checkQueue(queues: Queues, clock: Clock, queue: string): Promise<Check> {
  const name = `queue ${queue}`;
  let role = "Receiver";
  try {
    const messages = await queues.peek(queue, { limit: MOST_PEEKED });
    const deadLetters = await queues.peek(queue, { limit: MOST_PEEKED, deadLetters: true });
    role = "Sender";
    await queues.trySending(queue);
    return summarizeQueue(queue, messages, deadLetters, clock.now());
  } catch (error) {
    if (!(error instanceof QueueError)) throw error;
    const fixes = {
      Missing: `Create the queue "${queue}", without sessions, or deploy again with "azd provision".`,
      Forbidden: `Give the app's identity the Azure Service Bus Data ${role} role on the namespace.`,
      Unreachable:
        "Check the SLIPWAY_BUS settings, and that the namespace's firewall admits the app.",
    };
    return failed(name, error.message, fixes[error.reason]);
  }
}

function summarizeQueue(
  queue: string,
  messages: PeekedMessage[],
  deadLetters: PeekedMessage[],
  now: number,
): Check {
  const name = `queue ${queue}`;
  const atLeast = ({ length }: PeekedMessage[]): string =>
    length === MOST_PEEKED ? "at least " : "";
  const waiting = messages.filter(({ scheduled }) => !scheduled);
  const reasons = new Set(
    deadLetters.map(({ deadLetterReason }) => deadLetterReason ?? "no reason"),
  );
  const summary = [
    `${atLeast(messages)}${waiting.length} waiting`,
    `${messages.length - waiting.length} scheduled`,
    atLeast(deadLetters) + count(deadLetters.length, "dead letter"),
  ].join(", ");

  const oldest = Math.min(...waiting.map(({ enqueuedAt }) => enqueuedAt));
  if (now - oldest > LONGEST_WAIT) {
    return failed(
      name,
      `${summary}; the oldest has waited since ${timestamp(oldest)}`,
      `See that the function "${queue}" is enabled and starts, and that the app may scale out.`,
    );
  }
  if (deadLetters.length === 0) return ok(name, summary);
  return warning(
    name,
    `${summary} (${someOf([...reasons])})`,
    'Read them in Service Bus Explorer, and then remove them: see "Dead letters" in docs/operations.md.',
  );
}
