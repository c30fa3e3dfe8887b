import type { Bus } from "../../bus/bus.ts";
import type { Place } from "../../engine/writes/command-order.ts";
import type { FindExposure } from "../../model/exposure.ts";
import type { Kind } from "../../model/kind.ts";
import type { Clock } from "../../runtime/clock.ts";
import { messageOf, type Log } from "../../runtime/log.ts";
import { SuspendedError } from "../../store/errors.ts";
import { Caller } from "../auth/caller.ts";
import { Author } from "../author.ts";
import { StatusError, unavailable } from "../status.ts";
import { CommandHandler, type OrderedControlPlane } from "./actions.ts";
import { targetOf } from "./address.ts";
import { parseCommand, type Command } from "./command.ts";
import { replyQueueProblem } from "./reply-queue.ts";
import { failure, success, type Reply } from "./reply.ts";

/** If a reply cannot be sent, its command is redelivered, up to this many deliveries. */
const LAST_REPLY_ATTEMPT = 3;

export interface CommandMessage extends Place {
  body: Uint8Array;
  messageId: string;
  correlationId?: string | undefined;
  replyTo?: string | undefined;
  /** Counts from 1. */
  deliveryCount: number;
}

/** Why a message goes to the dead-letter queue. */
export interface DeadLetter {
  reason: string;
  description: string;
}

export interface CommandOptions {
  controlPlane: OrderedControlPlane;
  kinds: readonly Kind[];
  /** In lower case. No reply may go to one of these. */
  ownQueues: readonly string[];
  bus: Bus;
  clock: Clock;
  log: Log;
  findExposure: FindExposure;
}

/** Carries out the messages of the commands queue, and answers them. */
export class CommandReceiver {
  private readonly handler: CommandHandler;

  constructor(private readonly options: CommandOptions) {
    const { controlPlane, kinds, clock, log } = options;
    // Service Bus has decided who may send, and does not say who did.
    const caller = new Caller("commands-queue", ["admin"], { withoutSecrets: true });
    const author = new Author(caller, kinds, log, options.findExposure);
    this.handler = new CommandHandler(controlPlane, kinds, clock, author);
  }

  /** Resolves with undefined to complete the message, and rejects to have it delivered again. */
  async receive(message: CommandMessage): Promise<DeadLetter | undefined> {
    const { ownQueues, log } = this.options;
    const { replyTo, messageId, sequence } = message;
    const problem = replyTo && replyQueueProblem(replyTo, ownQueues);
    if (problem) return { reason: "InvalidReplyTo", description: problem };

    const reply = await this.answer(message);
    const { result, reason, message: description } = reply;
    log.info("command", { messageId, sequence, result, reason, detail: description });

    const isAnswered = await this.send(message, reply);
    if (result === "malformed") return { reason: "MalformedCommand", description };
    // A refusal that could not be replied to is dead-lettered, so that it is not lost.
    return reason && !isAnswered ? { reason, description } : undefined;
  }

  private async answer({ body, sequence, enqueuedAt }: CommandMessage): Promise<Reply> {
    let command: Command | undefined;
    try {
      command = parseCommand(body, this.options.kinds);
      const target = targetOf(this.options.kinds, command);
      return success(target, await this.handler.perform(command, target, { sequence, enqueuedAt }));
    } catch (error) {
      if (error instanceof SuspendedError) return failure("refused", unavailable(error.message));
      if (!(error instanceof StatusError)) throw error;
      return failure(command ? "refused" : "malformed", error);
    }
  }

  private async send(message: CommandMessage, reply: Reply): Promise<boolean> {
    const { bus, log } = this.options;
    const { replyTo, correlationId, messageId, deliveryCount } = message;
    if (!replyTo) return false;
    try {
      await bus.send(replyTo, reply, { correlationId: correlationId || messageId });
      return true;
    } catch (error) {
      if (deliveryCount < LAST_REPLY_ATTEMPT && reply.result !== "malformed") throw error;
      log.warn("a command's reply was not sent", { messageId, replyTo, error: messageOf(error) });
      return false;
    }
  }
}
