import { createApp } from "../shared/app.ts";
import { createClients } from "../shared/clients.ts";
import { jsonLog } from "../shared/runtime/log.ts";
import { readSettings } from "../shared/runtime/settings.ts";
import { settingsWarnings } from "../shared/runtime/settings-warnings.ts";

// Read at import, so that a bad setting stops the start and not the first request.
export const settings = readSettings(process.env);

export const log = jsonLog(console);
for (const detail of settingsWarnings(process.env, settings))
  log.warn("check a setting", { detail });

export const slipway = createApp(settings, createClients(settings, log));
