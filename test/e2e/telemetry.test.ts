import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { openDataFolder } from "../../infra/local/data-folder.ts";
import { dataFolder, startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, identity } from "../support/manifests.ts";

const demo = azureCluster();

interface Span {
  traceId: string;
  name: string;
}

/** Keeps what the exporters post. It uses the stack's certificate, which the workers trust. */
async function startReceiver(dataDir: string) {
  const folder = await openDataFolder(dataDir, "simulator");
  await folder.release();
  const posts: { path: string; authorization?: string; body: string }[] = [];
  const server = createServer(folder.certificates, (request, response) => {
    void text(request).then((body) => {
      posts.push({ path: request.url ?? "", authorization: request.headers.authorization, body });
      response.setHeader("content-type", "application/json").end("{}");
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const at = (path: string) => posts.filter((post) => post.path === path);
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, at };
}

it("sends a run that crosses two workers as one trace, to a collector and to Application Insights", async () => {
  const dataDir = dataFolder();
  const receiver = await startReceiver(dataDir);
  const key = "00000000-0000-4000-8000-000000000001";
  const settings = {
    OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url,
    APPLICATIONINSIGHTS_CONNECTION_STRING: `InstrumentationKey=${key};IngestionEndpoint=${receiver.url}`,
    APPLICATIONINSIGHTS_AUTHENTICATION_STRING: `ClientId=${key};Authorization=AAD`,
  };
  const { api } = await startLocalStack({ dataDir, settings, workers: 2 });
  await api.apply(identity(), demo);
  await until(() => api.isReady(demo));

  const run = (await api.runs(demo)).findLast(({ phases }) => phases.length > 5)!;
  const traceId = run.id.replaceAll("-", "");
  const expected = ["AzureCluster run", ...run.phases.map(({ name }) => name), "update-status"];
  const collected = () =>
    receiver
      .at("/v1/traces")
      .flatMap(({ body }): Span[] => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
      .filter((span) => span.traceId === traceId)
      .map(({ name }) => name);
  const tracked = () =>
    receiver
      .at("/v2.1/track")
      .flatMap(({ body }) => JSON.parse(body))
      .filter(({ tags }) => tags["ai.operation.id"] === traceId)
      .map(({ data }): string => data.baseData.name);
  await until(() => expected.every((name) => collected().includes(name)));
  await until(() => expected.every((name) => tracked().includes(name)));
  for (const path of ["/v1/metrics", "/v2.1/track"]) {
    await until(() =>
      receiver.at(path).some(({ body }) => body.includes("slipway.phase.duration")),
    );
  }

  for (const { authorization } of receiver.at("/v2.1/track"))
    expect(authorization).toMatch(/^Bearer /);
  for (const { authorization } of receiver.at("/v1/traces")) expect(authorization).toBeUndefined();
});

it("works on when Application Insights is set wrongly, and says so", async () => {
  const settings = {
    APPLICATIONINSIGHTS_CONNECTION_STRING: "@Microsoft.KeyVault(SecretUri=https://vault.test/s)",
    SLIPWAY_RESYNC: "1m",
  };
  const { api, logPath } = await startLocalStack({ settings });
  await api.apply(identity(), demo);
  await until(() => api.isReady(demo));

  const log = readFileSync(logPath, "utf8");
  expect(log).toMatch(/traces and metrics will not be sent.*has not resolved/);
  expect(log).toMatch(/SLIPWAY_RESYNC: there is no such setting/);
});
