import type { HttpClient } from "@azure/core-rest-pipeline";
import type { TokenCredential } from "@azure/identity";
import {
  AzureMonitorMetricExporter,
  AzureMonitorTraceExporter,
} from "@azure/monitor-opentelemetry-exporter";
import type { Destination } from "./providers.ts";

export function applicationInsights(
  connectionString: string,
  credential: TokenCredential | undefined,
  httpClient?: HttpClient,
): Destination {
  // Or the exporter reports on itself to Microsoft, and probes the instance metadata address.
  // Its version is pinned because later ones also fetch remote settings, with no switch for that.
  process.env["APPLICATION_INSIGHTS_NO_STATSBEAT"] = "true";
  // Or every batch of spans comes with a billed row that repeats the app's name and version.
  process.env["APPLICATIONINSIGHTS_OPENTELEMETRY_RESOURCE_METRIC_DISABLED"] = "true";
  // An instance's disk goes with it.
  const options = { connectionString, credential, httpClient, disableOfflineStorage: true };
  return {
    spans: new AzureMonitorTraceExporter({ ...options }),
    metrics: new AzureMonitorMetricExporter({ ...options }),
    isApplicationInsights: true,
  };
}
