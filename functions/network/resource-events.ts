import { MalformedMessageError } from "../../shared/bus/messages.ts";
import { RESOURCE_EVENTS } from "../../shared/azure/drift-events.ts";
import { slipway } from "../app.ts";
import { deadLetter } from "../locked-message.ts";
import { onQueue } from "../triggers.ts";

onQueue(RESOURCE_EVENTS, async (message, context) => {
  try {
    await slipway.receiveResourceEvents(message);
  } catch (error) {
    if (!(error instanceof MalformedMessageError)) throw error;
    await deadLetter(context, { reason: "MalformedEvent", description: error.message });
  }
});
