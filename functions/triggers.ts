import { app, type InvocationContext } from "@azure/functions";
import { BUS_CONNECTION } from "../shared/runtime/settings.ts";
import { slipway } from "./app.ts";

/** A function and its queue share a name. Returning completes the message; throwing abandons it. */
export function onQueue(
  name: string,
  handler: (message: unknown, context: InvocationContext) => Promise<void>,
): void {
  app.serviceBusQueue(name, { connection: BUS_CONNECTION, queueName: name, handler });
}

export function onPhase(name: string): void {
  onQueue(name, (message) => slipway.engine.takeStep(message));
}
