import { expect, it } from "vitest";
import { readSettings, SettingsError, type Environment } from "../../../shared/runtime/settings.ts";
import { FUNCTION_TIMEOUT, settingsWarnings } from "../../../shared/runtime/settings-warnings.ts";
import { readHostJson } from "../../../infra/local/host/host-json.ts";
import { UNUSED_CONNECTIONS } from "../../support/connections.ts";

const VALID = {
  ...UNUSED_CONNECTIONS,
  SLIPWAY_ENCRYPTION_KEY: Buffer.alloc(32).toString("base64"),
};

function mistakesIn(changes: Environment) {
  try {
    readSettings({ ...VALID, ...changes });
    return [];
  } catch (error) {
    if (error instanceof SettingsError) return error.mistakes;
    throw error;
  }
}

it("reads durations in any unit, and takes an empty value as unset", () => {
  const { timing, auth } = readSettings({
    ...VALID,
    SLIPWAY_RESYNC_INTERVAL: "1.5h",
    SLIPWAY_POLL_INTERVAL: "250ms",
    SLIPWAY_RUN_TIMEOUT: "",
    SLIPWAY_API_TOKEN: "",
  });

  expect(timing).toMatchObject({
    resync: 5_400_000,
    poll: 250,
    run: 600_000,
    phase: 30_000,
    call: 10_000,
  });
  expect(auth).toEqual({ tokens: [], entra: undefined });
});

it("reads an address and a client id in place of a connection string", () => {
  const { bus } = readSettings({
    ...VALID,
    SLIPWAY_BUS: undefined,
    SLIPWAY_BUS__fullyQualifiedNamespace: "bus.test",
    SLIPWAY_BUS__clientId: "app",
  });
  expect(bus).toEqual({ address: "bus.test", clientId: "app" });
});

it.each([
  ["SLIPWAY_TABLES", "", "set it, or SLIPWAY_TABLES__tableServiceUri"],
  ["SLIPWAY_BUS", "", "set it, or SLIPWAY_BUS__fullyQualifiedNamespace"],
  ["SLIPWAY_ENCRYPTION_KEY", "", "openssl rand -base64 32"],
  ["SLIPWAY_ENCRYPTION_KEY", "c2hvcnQ=", "openssl rand -base64 32"],
  ["SLIPWAY_ENCRYPTION_KEY", "not base64!", "openssl rand -base64 32"],
  [
    "SLIPWAY_ENCRYPTION_KEY",
    "@Microsoft.KeyVault(SecretUri=https://vault.test/key)",
    "not resolved",
  ],
  ["SLIPWAY_BUS__fullyQualifiedNamespace", "sb://bus.test/", "with no scheme"],
  ["SLIPWAY_API_TOKEN", "@Microsoft.KeyVault(VaultName=v;SecretName=token)", "not resolved"],
  ["SLIPWAY_BUS", "@Microsoft.KeyVault(VaultName=v;SecretName=bus)", "not resolved"],
  ["SLIPWAY_BUS", "bus.test", "a connection string"],
  ["SLIPWAY_TABLES", "https://tables.test", "a connection string"],
  ["SLIPWAY_ARM_READ_RATE", "0", "above zero"],
  ["SLIPWAY_TIMER_SCHEDULE", "every minute", "NCRONTAB"],
  ["SLIPWAY_TIMER_SCHEDULE", "0 0 0 31 2 *", "NCRONTAB"],
  ["SLIPWAY_LOG_DETAIL", "debug", "notable or all"],
  ["SLIPWAY_TRACE_RATIO", "10%", "from 0 to 1"],
  ["SLIPWAY_TRACE_RATIO", "10", "from 0 to 1"],
  ["OTEL_EXPORTER_OTLP_ENDPOINT", "collector:4318", "http://"],
  ["SLIPWAY_API_TOKEN", "short", "at least 16 characters"],
  ["SLIPWAY_ARM_ENDPOINT", "http://arm.test", "https://"],
  ["SLIPWAY_AUTHORITY_HOST", "login.test", "https://"],
  ["SLIPWAY_SIGN_IN", "password", "azure-cli"],
  ["SLIPWAY_POLL_INTERVAL", "30", "such as 500ms"],
  ["SLIPWAY_POLL_INTERVAL", "0s", "more than zero"],
  ["SLIPWAY_CALL_TIMEOUT", "31s", "must not exceed SLIPWAY_PHASE_TIMEOUT"],
  ["SLIPWAY_PHASE_TIMEOUT", "11m", "must not exceed SLIPWAY_RUN_TIMEOUT"],
])("says once what is wrong with %s=%j", (name, value, advice) => {
  expect(mistakesIn({ [name]: value })).toEqual([expect.stringMatching(`^${name}: .*${advice}`)]);
});

it("reports every mistake at once, and quotes no value", () => {
  const mistakes = mistakesIn({
    SLIPWAY_BUS: "",
    SLIPWAY_API_TOKEN: "hunter2",
    SLIPWAY_ENCRYPTION_KEY: "hunter2",
    SLIPWAY_CALL_TIMEOUT: "1m",
    SLIPWAY_ENTRA_AUDIENCE: "api://slipway",
  });

  expect(mistakes).toHaveLength(5);
  expect(mistakes.join()).not.toContain("hunter2");
});

function warningsOf(changes: Environment) {
  const environment = { ...VALID, ...changes };
  return settingsWarnings(environment, readSettings(environment));
}

it("warns of a misspelt name, and leaves the host's own alone", () => {
  const others = { SLIPWAY_BUS__credential: "managedidentity", PATH: "/bin" };
  expect(warningsOf({ ...others, SLIPWAY_RESYNC_INTERVALL: "1m" })).toEqual([
    expect.stringMatching(/^SLIPWAY_RESYNC_INTERVALL: there is no such setting/),
  ]);
});

it("warns of a phase that would outlast its function", () => {
  expect(readHostJson("host.json").functionTimeout).toBe(FUNCTION_TIMEOUT);
  expect(warningsOf({ SLIPWAY_PHASE_TIMEOUT: "3m" })).toEqual([]);
  expect(warningsOf({ SLIPWAY_PHASE_TIMEOUT: "6m" })).toEqual([
    expect.stringContaining("raise functionTimeout"),
  ]);
});

it("warns of a first backoff that is longer than the longest", () => {
  expect(warningsOf({ SLIPWAY_RETRY_MIN: "10m" })).toEqual([expect.stringContaining("RETRY_MAX")]);
});
