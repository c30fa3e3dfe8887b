import { z } from "zod";

export interface TelemetrySettings {
  /** The exporter reads this, and its headers, from the standard variables. */
  hasOtlpEndpoint: boolean;
  applicationInsights: { connectionString: string; signIn: SignIn | undefined } | undefined;
  /** What goes to the log and to Application Insights. A collector always gets every span. */
  detail: "notable" | "all";
  /** The share of runs that are traced. */
  traceRatio: number;
  /** The function app's name, which Application Insights shows as the role. */
  serviceName: string;
}

interface SignIn {
  clientId: string | undefined;
}

const RATIO_ADVICE = "must be a number from 0 to 1";

export const telemetryVariables = {
  OTEL_EXPORTER_OTLP_ENDPOINT: z
    .url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" })
    .optional(),
  OTEL_SERVICE_NAME: z.string().optional(),
  WEBSITE_SITE_NAME: z.string().optional(),
  APPLICATIONINSIGHTS_CONNECTION_STRING: z.string().optional(),
  APPLICATIONINSIGHTS_AUTHENTICATION_STRING: z.string().optional(),
  SLIPWAY_LOG_DETAIL: z.enum(["notable", "all"], "must be notable or all").optional(),
  SLIPWAY_TRACE_RATIO: z.coerce
    .number(RATIO_ADVICE)
    .min(0, RATIO_ADVICE)
    .max(1, RATIO_ADVICE)
    .default(1),
};

/** Azure hands the app the reference itself when it cannot read the secret. */
export function isUnresolved(value: unknown): boolean {
  return typeof value === "string" && value.startsWith("@Microsoft.KeyVault(");
}

export function telemetrySettings(
  given: z.infer<z.ZodObject<typeof telemetryVariables>>,
): TelemetrySettings {
  const connectionString = given.APPLICATIONINSIGHTS_CONNECTION_STRING;
  const authentication = given.APPLICATIONINSIGHTS_AUTHENTICATION_STRING;
  const signIn = authentication
    ? { clientId: /\bClientId=([^;\s]+)/i.exec(authentication)?.[1] }
    : undefined;
  return {
    hasOtlpEndpoint: given.OTEL_EXPORTER_OTLP_ENDPOINT !== undefined,
    applicationInsights: connectionString ? { connectionString, signIn } : undefined,
    // Only Application Insights bills by the byte.
    detail: given.SLIPWAY_LOG_DETAIL ?? (connectionString ? "notable" : "all"),
    traceRatio: given.SLIPWAY_TRACE_RATIO,
    serviceName: given.OTEL_SERVICE_NAME ?? given.WEBSITE_SITE_NAME ?? "slipway",
  };
}
