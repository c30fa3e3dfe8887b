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

/** For a body that is checked as it was written, before the library parses it as JSON. */
export function onQueueBytes(
  name: string,
  handler: (body: Uint8Array, context: InvocationContext) => Promise<void>,
): void {
  // The library passes dataType on to the host, although its typings leave it out.
  const binding = { connection: BUS_CONNECTION, queueName: name, dataType: "binary" };
  app.serviceBusQueue(name, {
    ...binding,
    handler: (body, context) => handler(bytesOf(body), context),
  });
}

/** A host that ignores dataType gives parsed JSON, which has lost only its duplicate keys. */
function bytesOf(body: unknown): Uint8Array {
  if (body instanceof Uint8Array) return body;
  return Buffer.from(typeof body === "string" ? body : (JSON.stringify(body) ?? ""));
}

/** Each phase is a separate function, with its own queue. */
export function onPhases(names: string[]): void {
  for (const name of names) onQueue(name, (message) => slipway.engine.takeStep(message));
}
