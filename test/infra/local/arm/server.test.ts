import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NetworkManagementClient } from "@azure/arm-network";
import { ResourceManagementClient } from "@azure/arm-resources";
import { ClientAssertionCredential, ClientCertificateCredential } from "@azure/identity";
import { ClientSecretCredential, ManagedIdentityCredential } from "@azure/identity";
import type { TokenCredential } from "@azure/identity";
import { afterAll, afterEach, expect, onTestFinished, test, vi } from "vitest";
import { startArmServer } from "../../../../infra/local/arm/server.ts";
import { createCertificates } from "../../../../infra/local/certificates.ts";
import { location } from "./azure.ts";

const TENANT = "aaaaaaaa-0000-0000-0000-000000000000";
const CLIENT = "bbbbbbbb-0000-0000-0000-000000000000";
const SUBSCRIPTION = "cccccccc-0000-0000-0000-000000000000";

const tls = await createCertificates();
const server = await startArmServer({ port: 0, tls, speed: 200 });

// Without the first two, a managed identity would turn to the instance metadata address.
vi.stubEnv("IDENTITY_ENDPOINT", server.identityEndpoint);
vi.stubEnv("IDENTITY_HEADER", server.identityHeader);
vi.stubEnv("NO_PROXY", "127.0.0.1");

const transport = { tlsOptions: { ca: tls.ca }, retryOptions: { maxRetries: 0 } };
const authority = { ...transport, authorityHost: server.url, disableInstanceDiscovery: true };
const polling = { updateIntervalInMs: 10 };

afterEach(() => server.simulator.clearFaults());
afterAll(async () => {
  await server.close();
  vi.unstubAllEnvs();
});

const secret = () => new ClientSecretCredential(TENANT, CLIENT, "secret", authority);
const managed = () => new ManagedIdentityCredential({ ...transport, clientId: CLIENT });
const fixed = (token: string) => ({
  getToken: async () => ({ token, expiresOnTimestamp: Date.now() + 3_600_000 }),
});

function certificate() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const pem = `${String(privateKey.export({ type: "pkcs8", format: "pem" }))}\n${tls.cert}`;
  return new ClientCertificateCredential(TENANT, CLIENT, { certificate: pem }, authority);
}

function federated(audience = "api://AzureADTokenExchange") {
  const assertion = async () => (await managed().getToken(`${audience}/.default`)).token;
  return new ClientAssertionCredential(TENANT, CLIENT, assertion, authority);
}

function groups(credential: TokenCredential, endpoint = server.url) {
  return new ResourceManagementClient(credential, SUBSCRIPTION, { ...transport, endpoint })
    .resourceGroups;
}

test.each([
  ["secret", secret],
  ["certificate", certificate],
  ["managed-identity", managed],
  ["federated-token", () => federated()],
])("the SDK signs in with a %s", async (name, credential) => {
  const group = await groups(credential()).createOrUpdate(name, { location });
  expect(group).toMatchObject({ name, location });
});

test("a federated token for another audience is refused", async () => {
  await expect(federated("api://other").getToken("api://any/.default")).rejects.toThrow(
    "invalid_client",
  );
});

test("ARM refuses a token for another audience", async () => {
  const { token } = await secret().getToken("api://other/.default");
  await expect(groups(fixed(token)).get("any")).rejects.toMatchObject({
    statusCode: 401,
    code: "InvalidAuthenticationTokenAudience",
  });
});

test("a fault reaches the credential as an OAuth error", async () => {
  server.simulator.addFault({
    kind: "error",
    path: "/oauth2/",
    status: 401,
    code: "invalid_client",
  });
  await expect(secret().getToken("api://faulted/.default")).rejects.toThrow("invalid_client");
});

test("the SDK's pollers create, fail, and delete", async () => {
  const network = new NetworkManagementClient(secret(), SUBSCRIPTION, {
    ...transport,
    endpoint: server.url,
  });
  const addressSpace = { addressPrefixes: ["10.0.0.0/16"] };
  await groups(secret()).createOrUpdate("sdk", { location });
  await network.virtualNetworks.createOrUpdate("sdk", "vnet", { location, addressSpace }, polling);
  const nodes = { addressPrefix: "10.0.0.0/24" };
  const subnet = await network.subnets.createOrUpdate("sdk", "vnet", "nodes", nodes, polling);
  expect(subnet).toMatchObject({ ...nodes, provisioningState: "Succeeded" });

  server.simulator.addFault({ kind: "failOperation", code: "AllocationFailed" });
  const failing = network.routeTables.createOrUpdate("sdk", "routes", { location }, polling);
  await expect(failing.pollUntilDone()).rejects.toThrow("AllocationFailed");

  await network.subnets.delete("sdk", "vnet", "nodes", polling);
  expect((await network.virtualNetworks.get("sdk", "vnet")).subnets).toEqual([]);
  await groups(secret()).delete("sdk", polling);
  await expect(groups(secret()).get("sdk")).rejects.toMatchObject({
    code: "ResourceGroupNotFound",
  });
});

test("a server restarted on its state file honours the old token and has the old resources", async () => {
  const folder = mkdtempSync(join(tmpdir(), "slipway-arm-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const options = { port: 0, tls, speed: 1, stateFile: join(folder, "arm.jsonl") };
  const first = await startArmServer(options);
  await groups(fixed(first.token), first.url).createOrUpdate("kept", { location });
  await first.close();

  const second = await startArmServer(options);
  onTestFinished(() => second.close());
  expect(await groups(fixed(first.token), second.url).get("kept")).toMatchObject({ location });
  await expect(groups(fixed(first.token)).get("kept")).rejects.toMatchObject({ statusCode: 401 });
});

test("Retry-After keeps its fraction at a high speed, unless whole seconds are asked for", async () => {
  const whole = await startArmServer({ port: 0, tls, speed: 200, wholeSeconds: true });
  onTestFinished(() => whole.close());
  const retryAfterFrom = async ({ url, token }: typeof server) => {
    await groups(fixed(token), url).createOrUpdate("paced", { location });
    const path = `${url}/subscriptions/${SUBSCRIPTION}/resourceGroups/paced?api-version=2021-04-01`;
    const options = { method: "DELETE", headers: { authorization: `Bearer ${token}` }, ca: tls.ca };
    const [reply] = await once(request(path, options).end(), "response");
    return reply.resume().headers["retry-after"];
  };

  expect(await retryAfterFrom(server)).toBe("0.075");
  expect(await retryAfterFrom(whole)).toBe("1");
});
