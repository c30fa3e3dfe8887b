import rhea, { type EventContext, type Message, type Receiver, type Sender } from "rhea";
import { answerDelivery } from "./disposition.ts";
import { refusalOf } from "./errors.ts";
import { batchSubmissions, submissionOf } from "./message.ts";
import type { Queue } from "./queue.ts";

const CREDIT = 1000;

/** Puts what a client's sender sends on a queue. */
export function acceptMessages(link: Receiver, queue: Queue): void {
  onMessage(link, (message) => {
    // rhea leaves a batch undecoded, because it has a message format of its own.
    queue.send(Buffer.isBuffer(message) ? batchSubmissions(message) : [submissionOf(message)]);
  });
}

/** Serves $cbs or $management, where each request names the link that its reply goes to. */
export function answerRequests(
  link: Receiver,
  respond: (operation: string, body: unknown) => object,
): void {
  onMessage(link, (request) => {
    const replies = link.connection.find_sender(
      ({ name, target }: Sender) =>
        name === request.reply_to || target?.address === request.reply_to,
    );
    const reply = (status: number, body: object, details: Record<string, unknown>): void => {
      replies?.send({
        correlation_id: request.message_id,
        application_properties: { "status-code": rhea.types.wrap_int(status), ...details },
        body,
      });
    };
    try {
      const body = respond(String(request.application_properties?.operation), request.body);
      reply(200, body, { "status-description": "OK" });
    } catch (error) {
      const { status, condition, description } = refusalOf(error);
      reply(status, {}, { "status-description": description, "error-condition": condition });
    }
  });
}

function onMessage(link: Receiver, handle: (message: Message) => void): void {
  link.on("message", ({ delivery, message }: EventContext) => {
    if (delivery && message) answerDelivery(delivery, () => handle(message));
  });
  link.set_credit_window(CREDIT);
  link.add_credit(CREDIT);
}
