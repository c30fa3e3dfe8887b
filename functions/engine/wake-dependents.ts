import { WAKE_DEPENDENTS } from "../../shared/engine/dependents/send-notice.ts";
import { slipway } from "../app.ts";
import { onQueue } from "../triggers.ts";

onQueue(WAKE_DEPENDENTS, (message) => slipway.engine.deliverNotice(message));
