import { RESOURCE_EVENTS } from "../../shared/network/drift-events.ts";
import { slipway } from "../app.ts";
import { onQueue } from "../triggers.ts";

onQueue(RESOURCE_EVENTS, (message) => slipway.receiveResourceEvents(message));
