import { quote } from "../../model/admission/wording.ts";

/** Service Bus allows slashes too, but a path could be another spelling of one of our queues. */
const PLAIN_NAME = /^[a-z0-9]([\w.-]{0,258}[a-z0-9])?$/i;

/** Why a sender's `replyTo` cannot be answered on, if it cannot. */
export function replyQueueProblem(name: string, ownQueues: readonly string[]): string | undefined {
  if (!PLAIN_NAME.test(name)) {
    const rule = 'at most 260 letters, digits, ".", "-" or "_", with a letter or digit at each end';
    return `replyTo: ${quote(name)} is not a queue's name; use ${rule}`;
  }
  if (ownQueues.includes(name.toLowerCase())) {
    return `replyTo: ${quote(name)} is one of Slipway's own queues; name one of yours`;
  }
  return undefined;
}
