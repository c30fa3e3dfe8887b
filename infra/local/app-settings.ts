import { type Environment, readSettings } from "../../shared/runtime/settings.ts";
import { withConsoleToken } from "./console-token.ts";
import { LOOPBACK } from "./loopback.ts";

/** Timing settings, which are safe to take from the user's shell. */
const TIMING = /^SLIPWAY_\w+_(TIMEOUT|INTERVAL|AFTER|SCHEDULE|TIME|MIN|MAX|RATE)$/;

/** More ways to sign in to the local API, to try out roles. */
const SIGN_IN = /^SLIPWAY_(STATIC_TOKENS|ENTRA_\w+)$/;

/** Settings that limit which hosts Slipway may call. */
const OUTBOUND = /^SLIPWAY_(ALLOW_LOOPBACK|ALLOWED_ADDRESSES)$/;

/** The user's OpenTelemetry collector. Application Insights is for the deployed app alone. */
const TELEMETRY = /^(OTEL_EXPORTER_OTLP_\w+|OTEL_SERVICE_NAME|SLIPWAY_(TRACE_RATIO|LOG_DETAIL))$/;

/** What `az` needs to find its sign-in and reach Azure, and what selects another Azure cloud. */
const AZURE_ACCESS = new RegExp(
  `^(${[
    "HOME|USER|USERPROFILE|APPDATA|LOCALAPPDATA|PATHEXT|COMSPEC",
    "AZURE_CONFIG_DIR|AZURE_EXTENSION_DIR",
    "HTTPS?_PROXY|ALL_PROXY",
    "NODE_EXTRA_CA_CERTS|REQUESTS_CA_BUNDLE|SSL_CERT_FILE|SSL_CERT_DIR",
    "SLIPWAY_ARM_ENDPOINT|SLIPWAY_AUTHORITY_HOST",
  ].join("|")})$`,
  "i",
);

export interface Wiring {
  tables: string;
  bus: string;
  apiToken: string;
  encryptionKey: string;
  /** Absent when Azure is real. */
  simulator: SimulatorWiring | undefined;
}

export interface SimulatorWiring {
  url: string;
  identityEndpoint: string;
  identityHeader: string;
  caPath: string;
  /** Absent when the caller boots the VMs, on a network of their own. */
  addressMap?: string | undefined;
}

export interface Preferences {
  speed: number;
  hasColdStarts?: boolean;
  inherited: Environment;
  settings: Record<string, string>;
}

/** A worker's whole environment. Nothing is inherited unless it is named here. */
export function appSettings(
  wiring: Wiring,
  { speed, hasColdStarts, inherited, settings }: Preferences,
): Environment {
  const connections = {
    SLIPWAY_TABLES: wiring.tables,
    SLIPWAY_BUS: wiring.bus,
    SLIPWAY_API_TOKEN: wiring.apiToken,
    ...encryptionKeys(wiring, inherited),
  };
  const azure = wiring.simulator ? simulatedAzure(wiring.simulator) : realAzure(inherited);
  const fixed = { ...connections, ...azure };
  const clash = Object.keys(settings).find((name) => name in fixed);
  if (clash) throw new Error(`${clash} is set by the local stack, and cannot be changed`);

  const defaults = readSettings(connections);
  const { poll, retryMin, retryMax, overdue } = defaults.timing;
  const { reads, writes } = defaults.azure.refill;
  const scaled = (duration: number): string => `${Math.max(1, Math.round(duration / speed))}ms`;
  const tokens = settings["SLIPWAY_STATIC_TOKENS"] ?? inherited["SLIPWAY_STATIC_TOKENS"];
  return {
    SLIPWAY_TIMER_SCHEDULE: "*/2 * * * * *",
    // A message that waits for a cold function would be taken for lost sooner than on Azure.
    SLIPWAY_OVERDUE_AFTER: hasColdStarts ? `${overdue}ms` : "10s",
    SLIPWAY_ALLOW_LOOPBACK: "true",
    // A write to the simulator is never held up by a gateway, as one to Azure can be.
    ...(wiring.simulator && { SLIPWAY_SETTLE_TIME: "20s" }),
    SLIPWAY_POLL_INTERVAL: scaled(poll),
    SLIPWAY_RETRY_MIN: scaled(retryMin),
    SLIPWAY_RETRY_MAX: scaled(retryMax),
    SLIPWAY_ARM_READ_RATE: String(reads * speed),
    SLIPWAY_ARM_WRITE_RATE: String(writes * speed),
    ...matching(inherited, TIMING),
    ...matching(inherited, SIGN_IN),
    ...matching(inherited, OUTBOUND),
    ...matching(inherited, TELEMETRY),
    ...settings,
    SLIPWAY_STATIC_TOKENS: withConsoleToken(tokens, wiring.apiToken),
    ...fixed,
  };
}

/** A key from the shell encrypts new data. The data folder's key still decrypts older data. */
function encryptionKeys({ encryptionKey }: Wiring, inherited: Environment): Environment {
  const { SLIPWAY_ENCRYPTION_KEY: own, SLIPWAY_DECRYPTION_KEYS: others } = inherited;
  const older = [others, own && encryptionKey].filter(Boolean).join(",");
  return {
    SLIPWAY_ENCRYPTION_KEY: own || encryptionKey,
    ...(older && { SLIPWAY_DECRYPTION_KEYS: older }),
  };
}

function simulatedAzure(simulator: SimulatorWiring): Environment {
  return {
    SLIPWAY_SIGN_IN: "identity",
    SLIPWAY_ARM_ENDPOINT: simulator.url,
    SLIPWAY_AUTHORITY_HOST: simulator.url,
    IDENTITY_ENDPOINT: simulator.identityEndpoint,
    IDENTITY_HEADER: simulator.identityHeader,
    NODE_EXTRA_CA_CERTS: simulator.caPath,
    ...(simulator.addressMap && { SLIPWAY_ADDRESS_MAP: simulator.addressMap }),
  };
}

function realAzure(inherited: Environment): Environment {
  // The tables are on loopback, and the SDK would send their traffic to a proxy too.
  const exempt = [inherited.NO_PROXY ?? inherited.no_proxy, LOOPBACK, "localhost"];
  const noProxy = exempt.filter(Boolean).join(",");
  return {
    ...matching(inherited, AZURE_ACCESS),
    NO_PROXY: noProxy,
    no_proxy: noProxy,
    AZURE_CORE_COLLECT_TELEMETRY: "false",
    SLIPWAY_SIGN_IN: "azure-cli",
  };
}

function matching(environment: Environment, names: RegExp): Environment {
  return Object.fromEntries(
    Object.entries(environment).filter(([name, value]) => value && names.test(name)),
  );
}
