import { z } from "zod";
import { toDotPath } from "zod/v4/core";
import {
  authMistakes,
  authSettings,
  authVariables,
  commaList,
  type AuthSettings,
} from "./auth-settings.ts";
import { HOUR, MINUTE, SECOND } from "./clock.ts";
import { machineSettings, machineVariables, type MachineSettings } from "./machine-settings.ts";
import { outboundVariables, type OutboundSettings } from "./outbound-settings.ts";
import {
  isUnresolved,
  telemetrySettings,
  telemetryVariables,
  type TelemetrySettings,
} from "./telemetry-settings.ts";
import { timerSchedule } from "./timer-schedule.ts";

export type Environment = Record<string, string | undefined>;

/** The name under which the Functions host finds the Service Bus connection. */
export const BUS_CONNECTION = "SLIPWAY_BUS";

const UNITS: Record<string, number> = { ms: 1, s: SECOND, m: MINUTE, h: HOUR };
const DURATION = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/;

function duration(fallback: string): z.ZodType<number, string | undefined> {
  return z
    .string()
    .regex(DURATION, "must be a duration such as 500ms, 30s or 10m")
    .default(fallback)
    .transform((text) => {
      const [, amount, unit = "ms"] = DURATION.exec(text) ?? [];
      return Math.round(Number(amount) * (UNITS[unit] ?? 1));
    })
    .refine((value) => value > 0, "must be more than zero");
}

function rate(fallback: number): z.ZodType<number> {
  const advice = "must be a number of requests per second, above zero";
  return z.coerce.number(advice).positive(advice).default(fallback);
}

const httpsUrl = z.url({ protocol: /^https$/, error: "must be an https:// URL" });

const KEY_ADVICE = "must be 32 random bytes in base64: run `openssl rand -base64 32`";
const encryptionKey = z
  .base64(KEY_ADVICE)
  .transform((text) => Buffer.from(text, "base64"))
  .refine((key) => key.length === 32, KEY_ADVICE);

const UNRESOLVED =
  "is a Key Vault reference that Azure has not resolved: see that the app's identity may read the secret, then restart the app";

function connectionString(mark: RegExp, service: string): z.ZodOptional<z.ZodString> {
  return z.string().regex(mark, `must be a connection string for ${service}`).optional();
}

const variables = authVariables.extend({
  ...outboundVariables,
  ...machineVariables,
  ...telemetryVariables,
  SLIPWAY_TABLES: connectionString(
    /(AccountName|Endpoint|UseDevelopmentStorage)=/i,
    "Table Storage",
  ),
  SLIPWAY_TABLES__tableServiceUri: httpsUrl.optional(),
  SLIPWAY_TABLES__clientId: z.string().optional(),
  SLIPWAY_BUS: connectionString(/Endpoint\s*=/, "Service Bus"),
  SLIPWAY_BUS__fullyQualifiedNamespace: z
    .hostname("must be a host name such as NAME.servicebus.windows.net, with no scheme")
    .optional(),
  SLIPWAY_BUS__clientId: z.string().optional(),
  SLIPWAY_ENCRYPTION_KEY: encryptionKey,
  SLIPWAY_DECRYPTION_KEYS: commaList.pipe(z.array(encryptionKey)).optional(),
  SLIPWAY_ARM_ENDPOINT: httpsUrl.optional(),
  SLIPWAY_AUTHORITY_HOST: httpsUrl.optional(),
  SLIPWAY_SIGN_IN: z.enum(["identity", "azure-cli"]).default("identity"),
  SLIPWAY_MANAGED_IDENTITY_CLIENT_ID: z.string().optional(),
  IDENTITY_ENDPOINT: z.string().optional(),
  IDENTITY_HEADER: z.string().optional(),
  SLIPWAY_RUN_TIMEOUT: duration("10m"),
  SLIPWAY_PHASE_TIMEOUT: duration("30s"),
  SLIPWAY_CALL_TIMEOUT: duration("10s"),
  SLIPWAY_RESYNC_INTERVAL: duration("10m"),
  SLIPWAY_OVERDUE_AFTER: duration("1m"),
  SLIPWAY_SETTLE_TIME: duration("1m"),
  SLIPWAY_POLL_INTERVAL: duration("2s"),
  SLIPWAY_RETRY_MIN: duration("2s"),
  SLIPWAY_RETRY_MAX: duration("5m"),
  SLIPWAY_ARM_READ_RATE: rate(25),
  SLIPWAY_ARM_WRITE_RATE: rate(10),
  SLIPWAY_STUCK_AFTER: duration("30m"),
  SLIPWAY_WARM_UPS: z.stringbool({ error: "must be true or false" }).default(true),
  SLIPWAY_TIMER_SCHEDULE: timerSchedule.default("0 * * * * *"),
});

/** Every variable that the app reads. */
export const SETTING_NAMES: readonly string[] = Object.keys(variables.shape);

/** Pairs of which the first must not exceed the second. */
const NESTED = [
  ["SLIPWAY_CALL_TIMEOUT", "SLIPWAY_PHASE_TIMEOUT"],
  ["SLIPWAY_PHASE_TIMEOUT", "SLIPWAY_RUN_TIMEOUT"],
] as const;

/** A connection string, or an address that the app's managed identity signs in to. */
export type Connection =
  { connectionString: string } | { address: string; clientId: string | undefined };

/** All in milliseconds. */
export interface Timing {
  run: number;
  phase: number;
  call: number;
  resync: number;
  /** How long a sent message may go unanswered before the timer sends it again. */
  overdue: number;
  /** How long after it was sent a write that got no answer may still take effect. */
  settle: number;
  /** The least time between polls of an operation. */
  poll: number;
  retryMin: number;
  retryMax: number;
  /** How long an object may be failing, or being deleted, before it is logged as stuck. */
  stuck: number;
}

/** The tokens per second that ARM gives an identity in a subscription. */
export type RefillRates = Record<"reads" | "writes" | "deletes", number>;

export interface AzureSettings {
  refill: RefillRates;
  armEndpoint: string | undefined;
  authorityHost: string | undefined;
  signIn: "identity" | "azure-cli";
  managedIdentityClientId: string | undefined;
  /** Without an endpoint, @azure/identity would try the instance metadata address. */
  hasIdentityEndpoint: boolean;
}

export interface Settings {
  tables: Connection;
  bus: Connection;
  auth: AuthSettings;
  encryptionKey: Buffer;
  /** Other keys that Secrets may have been encrypted with, during a rotation. */
  decryptionKeys: Buffer[];
  azure: AzureSettings;
  outbound: OutboundSettings;
  machines: MachineSettings;
  telemetry: TelemetrySettings;
  timing: Timing;
  timerSchedule: string;
  warmUps: boolean;
}

export class SettingsError extends Error {
  override readonly name = "SettingsError";

  constructor(readonly mistakes: string[]) {
    super(["Slipway's settings are not valid:", ...mistakes].join("\n  "));
  }
}

export function readSettings(environment: Environment): Settings {
  const given = Object.fromEntries(Object.entries(environment).filter(([, value]) => value));
  const mistakes: string[] = [];
  const connection = (name: string, addressSuffix: string): Connection => {
    const connectionString = given[name];
    if (connectionString) return { connectionString };
    const address = given[`${name}__${addressSuffix}`] ?? "";
    if (!address) mistakes.push(`${name}: set it, or ${name}__${addressSuffix}`);
    return { address, clientId: given[`${name}__clientId`] };
  };
  const tables = connection("SLIPWAY_TABLES", "tableServiceUri");
  const bus = connection(BUS_CONNECTION, "fullyQualifiedNamespace");

  const { data, error } = variables.safeParse(given);
  // Taken as it is, such a reference would be a token that anyone can guess.
  const unresolved = SETTING_NAMES.filter(
    (name) => name.startsWith("SLIPWAY_") && isUnresolved(given[name]),
  );
  mistakes.push(...unresolved.map((name) => `${name}: ${UNRESOLVED}`));
  for (const { path, message } of error?.issues ?? []) {
    if (!unresolved.includes(String(path[0]))) mistakes.push(`${toDotPath(path)}: ${message}`);
  }
  mistakes.push(...authMistakes(given));
  for (const [inner, outer] of NESTED) {
    const [first, second] = [inner, outer].map(
      (name) => variables.shape[name].safeParse(given[name]).data,
    );
    if (first && second && first > second) mistakes.push(`${inner}: must not exceed ${outer}`);
  }
  if (!data || mistakes.length > 0) throw new SettingsError(mistakes);

  return {
    tables,
    bus,
    auth: authSettings(data),
    encryptionKey: data.SLIPWAY_ENCRYPTION_KEY,
    decryptionKeys: data.SLIPWAY_DECRYPTION_KEYS ?? [],
    azure: {
      refill: {
        reads: data.SLIPWAY_ARM_READ_RATE,
        writes: data.SLIPWAY_ARM_WRITE_RATE,
        deletes: data.SLIPWAY_ARM_WRITE_RATE,
      },
      armEndpoint: data.SLIPWAY_ARM_ENDPOINT,
      authorityHost: data.SLIPWAY_AUTHORITY_HOST,
      signIn: data.SLIPWAY_SIGN_IN,
      managedIdentityClientId: data.SLIPWAY_MANAGED_IDENTITY_CLIENT_ID,
      hasIdentityEndpoint: Boolean(data.IDENTITY_ENDPOINT && data.IDENTITY_HEADER),
    },
    outbound: {
      allowLoopback: data.SLIPWAY_ALLOW_LOOPBACK,
      allowed: data.SLIPWAY_ALLOWED_ADDRESSES,
      addressMap: data.SLIPWAY_ADDRESS_MAP,
    },
    machines: machineSettings(data),
    telemetry: telemetrySettings(data),
    warmUps: data.SLIPWAY_WARM_UPS,
    timerSchedule: data.SLIPWAY_TIMER_SCHEDULE,
    timing: {
      run: data.SLIPWAY_RUN_TIMEOUT,
      phase: data.SLIPWAY_PHASE_TIMEOUT,
      call: data.SLIPWAY_CALL_TIMEOUT,
      resync: data.SLIPWAY_RESYNC_INTERVAL,
      overdue: data.SLIPWAY_OVERDUE_AFTER,
      settle: data.SLIPWAY_SETTLE_TIME,
      poll: data.SLIPWAY_POLL_INTERVAL,
      retryMin: data.SLIPWAY_RETRY_MIN,
      retryMax: data.SLIPWAY_RETRY_MAX,
      stuck: data.SLIPWAY_STUCK_AFTER,
    },
  };
}
