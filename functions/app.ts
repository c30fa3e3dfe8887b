import { createApp } from "../shared/app.ts";
import { connectEdges } from "../shared/edges.ts";
import { jsonLog } from "../shared/runtime/log.ts";
import { readSettings } from "../shared/runtime/settings.ts";

// Read at import, so that a bad setting stops the start and not the first request.
export const settings = readSettings(process.env);

export const log = jsonLog(console);
export const slipway = createApp(settings, connectEdges(settings, log));
