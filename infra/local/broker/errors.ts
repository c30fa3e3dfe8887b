import type { AmqpError } from "rhea";
import { messageOf } from "../../../shared/runtime/log.ts";

/** The AMQP conditions that the SDK turns into its error codes, with their management statuses. */
const REFUSALS = {
  invalid: { condition: "com.microsoft:argument-error", status: 400 },
  unauthorized: { condition: "amqp:unauthorized-access", status: 401 },
  tooLarge: { condition: "amqp:link:message-size-exceeded", status: 403 },
  queueNotFound: { condition: "amqp:not-found", status: 404 },
  messageNotFound: { condition: "com.microsoft:message-not-found", status: 404 },
  lockLost: { condition: "com.microsoft:message-lock-lost", status: 410 },
  internal: { condition: "amqp:internal-error", status: 500 },
  unsupported: { condition: "amqp:not-implemented", status: 501 },
};

export class BrokerError extends Error {
  override readonly name = "BrokerError";

  constructor(
    readonly kind: keyof typeof REFUSALS,
    message: string,
  ) {
    super(message);
  }
}

export function unsupported(feature: string): BrokerError {
  return new BrokerError("unsupported", `the local broker does not support ${feature}`);
}

export function refusalOf(error: unknown): AmqpError & { status: number } {
  const kind = error instanceof BrokerError ? error.kind : "internal";
  return { ...REFUSALS[kind], description: messageOf(error) };
}
