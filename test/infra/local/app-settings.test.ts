import { expect, test } from "vitest";
import { appSettings } from "../../../infra/local/app-settings.ts";
import { readSettings } from "../../../shared/runtime/settings.ts";
import { UNUSED_CONNECTIONS } from "../../support/connections.ts";

const real = {
  tables: UNUSED_CONNECTIONS.SLIPWAY_TABLES,
  bus: UNUSED_CONNECTIONS.SLIPWAY_BUS,
  apiToken: "a-token-of-sixteen-characters",
  encryptionKey: Buffer.alloc(32).toString("base64"),
  simulator: undefined,
};
const url = "https://127.0.0.1:1";
const simulated = {
  ...real,
  simulator: { url, identityEndpoint: `${url}/identity`, identityHeader: "h", caPath: "ca.pem" },
};
const plain = { speed: 1, inherited: {}, settings: {} };
const shell = {
  HOME: "/home/user",
  AZURE_CLIENT_SECRET: "secret",
  IDENTITY_ENDPOINT: "https://identity.invalid",
  MSI_ENDPOINT: "https://msi.invalid",
  HTTPS_PROXY: "http://proxy.invalid",
  NO_PROXY: ".corp.invalid",
  SLIPWAY_ARM_ENDPOINT: "https://arm.invalid",
  SLIPWAY_SIGN_IN: "azure-cli",
  SLIPWAY_TABLES: "production",
};

test("nothing in the user's shell leads the simulator's workers elsewhere", () => {
  expect(appSettings(simulated, { ...plain, inherited: shell })).toEqual(
    appSettings(simulated, plain),
  );
});

test("speed divides the waits, the shell overrides that, and settings override the shell", () => {
  const environment = appSettings(simulated, {
    speed: 100,
    inherited: { SLIPWAY_RETRY_MAX: "7s", SLIPWAY_PHASE_TIMEOUT: "15s" },
    settings: { SLIPWAY_PHASE_TIMEOUT: "20s" },
  });
  expect(readSettings(environment).timing).toMatchObject({
    poll: 20,
    retryMin: 20,
    retryMax: 7000,
    phase: 20_000,
    overdue: 10_000,
  });
});

test("settings cannot rewire the stack", () => {
  const settings = { SLIPWAY_ARM_ENDPOINT: "https://arm.invalid" };
  expect(() => appSettings(simulated, { ...plain, settings })).toThrow(
    "SLIPWAY_ARM_ENDPOINT is set by",
  );
});

test("real Azure gets the user's sign-in and proxy, but no other credential or store", () => {
  const environment = appSettings(real, { ...plain, inherited: shell });
  expect(environment).toMatchObject({
    HOME: shell.HOME,
    HTTPS_PROXY: shell.HTTPS_PROXY,
    NO_PROXY: ".corp.invalid,127.0.0.1,localhost",
    SLIPWAY_SIGN_IN: "azure-cli",
    SLIPWAY_TABLES: real.tables,
  });
  expect(Object.keys(environment).filter((name) => /SECRET|IDENTITY|MSI/.test(name))).toEqual([]);
});
