import { beforeEach, expect, it, vi } from "vitest";
import { CLOUDS } from "../../../../shared/azure/client/clouds.ts";
import { credentialFor } from "../../../../shared/azure/client/credentials.ts";
import type { Principal } from "../../../../shared/azure/identity/resolve.ts";
import { createClients } from "../../../../shared/clients.ts";
import { jsonLog } from "../../../../shared/runtime/log.ts";
import { readSettings, type Environment } from "../../../../shared/runtime/settings.ts";
import { ENVIRONMENT, PRINCIPAL } from "./scripted-arm.ts";

const sdk = vi.hoisted(() => ({ built: 0, failure: "" }));

// Were the guard to break, the real library would call the instance metadata address.
vi.mock("@azure/identity", () => {
  class Credential {
    readonly number = ++sdk.built;
    getToken = () => Promise.reject(new Error(sdk.failure));
  }
  return {
    AzureCliCredential: Credential,
    ClientAssertionCredential: Credential,
    ClientCertificateCredential: Credential,
    ClientSecretCredential: Credential,
    ManagedIdentityCredential: Credential,
  };
});

beforeEach(() => {
  sdk.built = 0;
});

function signIn(type: Principal["type"], environment: Environment = {}) {
  const { azure } = readSettings({ ...ENVIRONMENT, ...environment });
  return credentialFor({ ...PRINCIPAL, type }, CLOUDS.AzurePublicCloud, azure).getToken("scope");
}

it.each<[Principal["type"], Environment]>([
  ["UserAssignedMSI", {}],
  ["UserAssignedMSI", { IDENTITY_ENDPOINT: "https://identity.test" }],
  ["UserAssignedMSI", { IDENTITY_ENDPOINT: "", IDENTITY_HEADER: "header" }],
  ["WorkloadIdentity", {}],
])("refuses %s with %j before building a credential", async (type, environment) => {
  await expect(signIn(type, environment)).rejects.toMatchObject({
    isSevere: true,
    message: expect.stringContaining("IDENTITY_ENDPOINT"),
  });
  expect(sdk.built).toBe(0);
});

it("refuses to reach the tables as a managed identity that has no endpoint", () => {
  const tables = { SLIPWAY_TABLES: "", SLIPWAY_TABLES__tableServiceUri: "https://tables.test" };
  const settings = readSettings({ ...ENVIRONMENT, ...tables });

  expect(() => createClients(settings, jsonLog(console))).toThrow("IDENTITY_ENDPOINT");
  expect(sdk.built).toBe(0);
});

it("says what a certificate's Secret must hold", async () => {
  await expect(signIn("ServicePrincipalCertificate")).rejects.toThrow("both as PEM");
});

it.each([
  ["invalid_client: hunter2 is wrong", true],
  ["network_error while sending hunter2", false],
])("judges the failure %j, and hides the secret in it", async (failure, isSevere) => {
  sdk.failure = failure;
  await expect(signIn("ServicePrincipal")).rejects.toMatchObject({
    isSevere,
    message: `SignInFailed: could not sign in as app: ${failure.replace("hunter2", "[secret]")}`,
  });
});
