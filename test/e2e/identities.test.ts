import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";
import { TableClient } from "@azure/data-tables";
import * as x509 from "@peculiar/x509";
import { expect, onTestFinished, test } from "vitest";
import { startTables } from "../../infra/local/tables/azurite.ts";
import { TABLE_NAMES } from "../../shared/store/table-names.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity, secret } from "../support/manifests.ts";

const demo = azureCluster();
const clientSecret = { name: "credentials", namespace: "default" };
const newPassword = () => randomBytes(24).toString("hex");

async function newCertificate() {
  const algorithm = {
    name: "RSASSA-PKCS1-v1_5",
    hash: "SHA-256",
    modulusLength: 2048,
    publicExponent: Uint8Array.of(1, 0, 1),
  };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    { name: "CN=client", keys, signingAlgorithm: algorithm },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" });
  return `${certificate.toString("pem")}\n${key.toString()}`;
}

/** Every file in a stopped stack's folder, and every row's body, inflated unless it is sealed. */
async function contentsOf(dataDir: string) {
  const contents = readdirSync(dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  const tables = await startTables({ dataDir: join(dataDir, "state") });
  onTestFinished(() => tables.stop());
  for (const name of Object.values(TABLE_NAMES)) {
    const options = { allowInsecureConnection: true };
    const client = TableClient.fromConnectionString(tables.connectionString, name, options);
    for await (const row of client.listEntities<Record<string, Buffer>>()) {
      const chunks = Object.keys(row).filter((field) => field.startsWith("body"));
      const body = Buffer.concat(chunks.map((_, index) => row[`body${index}`]!));
      contents.push(inflated(body).toString("latin1"));
    }
  }
  return contents.join("\n");
}

function inflated(body: Buffer) {
  try {
    return inflateRawSync(body);
  } catch {
    return body;
  }
}

/** Stops the stack, and returns the forms of a secret that show anywhere it could be read. */
async function leaksOf(value: string, stack: Awaited<ReturnType<typeof startLocalStack>>) {
  const { api, dataDir } = stack;
  const served = [await api.get(demo), await api.events(demo), await api.runs(demo)];
  await stack.stop();
  const everything = JSON.stringify(served) + (await contentsOf(dataDir));
  // Only an inflated row holds this, so the search does see inside them.
  expect(everything).toContain('"kind":"AzureClusterIdentity","metadata"');

  const lines = value.split("\n").filter((line) => line.length >= 48);
  // Base64 spells the same bytes in three ways, depending on where they start.
  const encoded = [0, 1, 2].map((skip) => btoa(lines.at(-1)!.slice(skip, skip + 45)));
  return [...lines, ...encoded].filter((form) => everything.includes(form));
}

test.each([
  ["ServicePrincipal", newPassword],
  ["ServicePrincipalCertificate", newCertificate],
])("a %s builds a network, and its secret shows nowhere", async (type, newSecret) => {
  const value = await newSecret();
  const stack = await startLocalStack();
  await stack.api.apply(secret(value), identity({ type, clientSecret }), demo);
  await until(() => stack.api.isReady(demo));

  expect(await leaksOf(value, stack)).toEqual([]);
});

test.each(["UserAssignedMSI", "WorkloadIdentity"])("a %s builds a network", async (type) => {
  const { api, simulator } = await startLocalStack();
  await api.apply(identity({ type }), demo);
  await until(() => api.isReady(demo));

  expect(await simulator.writes()).toHaveLength(11);
});

test("a refused sign-in is a condition that hides the secret, and a new secret clears it", async () => {
  const stack = await startLocalStack();
  const { api, simulator } = stack;
  const password = newPassword();
  const message = `AADSTS7000215: ${password} is not this client's secret.`;
  await simulator.addFault({
    kind: "error",
    path: "/token",
    status: 401,
    code: "invalid_client",
    message,
    times: "always",
  });
  const principal = identity({ type: "ServicePrincipal", clientSecret });
  await api.apply(secret(password), principal, demo);

  const ready = await until(async () => {
    const condition = await api.condition(demo);
    return condition?.message?.includes("SignInFailed") && condition;
  });
  expect(ready).toMatchObject({ status: "False", reason: "Failed", severity: "Error" });
  expect(ready.message).toContain(`could not sign in as ${principal.spec.clientID}`);
  expect(ready.message).toContain("AADSTS7000215: [secret]");
  expect(await simulator.writes()).toEqual([]);

  await simulator.clearFaults();
  await api.apply(secret(newPassword()));
  await until(() => api.isReady(demo));
  expect(await leaksOf(password, stack)).toEqual([]);
});

test("a managed identity that its endpoint refuses is a condition too", async () => {
  const { api, simulator } = await startLocalStack();
  const refusal = { status: 400, code: "invalid_request", message: "Identity not found" };
  await simulator.addFault({ kind: "error", path: "/msi/token", times: "always", ...refusal });
  await api.apply(identity({ type: "UserAssignedMSI" }), demo);

  const condition = () => api.condition(demo);
  await until(async () => (await condition())?.message?.includes("SignInFailed"));
  expect(await condition()).toMatchObject({
    status: "False",
    message: expect.stringContaining("Identity not found"),
  });
});
