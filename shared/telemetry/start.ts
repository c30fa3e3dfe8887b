import { diag, DiagLogLevel } from "@opentelemetry/api";
import { managedIdentity } from "../azure/client/credentials.ts";
import { messageOf, type Log } from "../runtime/log.ts";
import type { Settings } from "../runtime/settings.ts";
import { isUnresolved } from "../runtime/telemetry-settings.ts";
import type { Destination } from "./providers.ts";

/** Sends traces and metrics to wherever the settings name. With nowhere, no SDK is even loaded. */
export async function startTelemetry(settings: Settings, log: Log): Promise<void> {
  const destinations: Destination[] = [];
  for (const connect of [toCollector, toApplicationInsights]) {
    try {
      const destination = await connect(settings);
      if (destination) destinations.push(destination);
    } catch (error) {
      // Networks must not go unwatched because the monitoring is broken.
      log.error("traces and metrics will not be sent", { error: messageOf(error) });
    }
  }
  if (destinations.length === 0) return;
  logFailures(log);
  const { registerProviders } = await import("./providers.ts");
  registerProviders(settings.telemetry, destinations);
}

/** The exporters fail silently unless someone listens. */
function logFailures(log: Log): void {
  const warn = (...parts: unknown[]): void =>
    log.warn("telemetry was not sent", { error: parts.map(messageOf).join(" ") });
  const logger = { error: warn, warn, info: warn, debug: warn, verbose: warn };
  diag.setLogger(logger, DiagLogLevel.ERROR);
}

async function toCollector({ telemetry }: Settings): Promise<Destination | undefined> {
  return telemetry.hasOtlpEndpoint ? (await import("./otlp.ts")).otlp() : undefined;
}

async function toApplicationInsights(settings: Settings): Promise<Destination | undefined> {
  if (!settings.telemetry.applicationInsights) return undefined;
  const { connectionString, signIn } = settings.telemetry.applicationInsights;
  if (isUnresolved(connectionString)) {
    throw new Error("Azure has not resolved the Key Vault reference to Application Insights");
  }
  const credential = signIn && managedIdentity(signIn.clientId, settings.azure);
  const { applicationInsights } = await import("./application-insights.ts");
  return applicationInsights(connectionString, credential);
}
