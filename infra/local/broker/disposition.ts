import rhea, { type Delivery } from "rhea";
import { refusalOf } from "./errors.ts";

// rhea has these, but its typings leave them out.
interface Outcomes {
  accepted(): { described(): unknown };
  rejected(fields: { error: object }): { described(): unknown };
}

const outcomes = rhea.message as unknown as Outcomes;

/** Does what a delivery asks, then tells the client whether that worked. */
export function answerDelivery(delivery: Delivery, work: () => void): void {
  let outcome = outcomes.accepted();
  try {
    work();
  } catch (error) {
    const { condition, description } = refusalOf(error);
    outcome = outcomes.rejected({ error: { condition, description } });
  }
  // rhea gives adjacent deliveries that are settled in one tick the outcome of the first.
  // Each immediate is a tick of its own.
  setImmediate(() => {
    delivery.update(true, outcome.described());
    // The client never confirms this, and rhea stalls once it is waiting on 2,048 deliveries.
    Object.assign(delivery, { remote_settled: true });
  });
}
