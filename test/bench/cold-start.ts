import { execFile } from "node:child_process";
import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { atMost, median, type Result } from "./result.ts";
import { inFolder } from "./stack.ts";

const ROUNDS = 21;
const AZURE = ["functions", "data-tables", "service-bus", "identity", "arm-network"].map(
  (name) => `@azure/${name}`,
);
/** The app takes only this part of the network SDK, which would help it unbundled too. */
const TRIMMED = AZURE.map((name) => name.replace("arm-network", "arm-network/api"));
const MONITORING = [
  "@azure/monitor-opentelemetry-exporter",
  "@opentelemetry/sdk-trace-base",
  "@opentelemetry/sdk-metrics",
];

/** Plain JavaScript, since a TypeScript loader would slow the side with more files. */
const PROBE = `
  import { loadApp } from "./infra/local/host/functions-core.ts";
  const began = performance.now();
  await loadApp(process.argv[2]);
  console.log(performance.now() - began);
  process.exit(0);
`;

export async function measure(): Promise<Result[]> {
  const collector = createServer((request, response) =>
    request.resume().on("end", () => response.end()),
  );
  await once(collector.listen(0, "127.0.0.1"), "listening");
  const { port } = collector.address() as AddressInfo;
  const settings = await settingsLeadingNowhere();
  const insights = `InstrumentationKey=${randomUUID()};IngestionEndpoint=http://127.0.0.1:${port}`;
  const deployed = { ...settings, APPLICATIONINSIGHTS_CONNECTION_STRING: insights };

  return inFolder(async (folder) => {
    const probe = join(folder, "probe.mjs");
    const stdin = { contents: PROBE, resolveDir: "." };
    await build({ stdin, outfile: probe, bundle: true, platform: "node", format: "esm" });
    const timeImport = async (path: string, env: Record<string, string>) => {
      const { stdout } = await promisify(execFile)(process.execPath, [probe, path], { env });
      return Number(stdout.trim().split("\n").at(-1));
    };

    const compare = async (measure: string, env: Record<string, string>, sdks: string[]) => {
      const unbundled = writeUnbundledApp(folder, sdks);
      const times = { ours: [] as number[], theirs: [] as number[] };
      for (let round = 0; round < ROUNDS; round += 1) {
        times.theirs.push(await timeImport(unbundled, env));
        times.ours.push(await timeImport(resolve("dist/app/index.js"), env));
      }
      const [ours, theirs] = [median(times.ours), median(times.theirs)];
      return atMost(0.4, ours / theirs, {
        measure,
        slipway: `${ours.toFixed(0)} ms`,
        against: `Its ${sdks.length} SDK packages alone, unbundled: ${theirs.toFixed(0)} ms`,
      });
    };
    return [
      await compare("Importing the bundle", settings, AZURE),
      await compare("The same, with Application Insights on", deployed, [...AZURE, ...MONITORING]),
      await compare(
        "The same with it off, against only `arm-network/api` of that SDK",
        settings,
        TRIMMED,
      ),
    ];
  }).finally(() => collector.close());
}

/** Imports each SDK by its package's name, and registers one function that does nothing. */
function writeUnbundledApp(folder: string, sdks: string[]) {
  const path = join(folder, "unbundled.mjs");
  const urlOf = (name: string) => JSON.stringify(import.meta.resolve(name));
  const lines = [
    ...sdks.map((name) => `import ${urlOf(name)};`),
    `import { app } from ${urlOf("@azure/functions")};`,
    `app.timer("timer", { schedule: "0 * * * * *", handler() {} });`,
  ];
  writeFileSync(path, lines.join("\n"));
  return path;
}

/** Valid settings, with every endpoint on a loopback port that has just been closed. */
async function settingsLeadingNowhere() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const closed = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  await once(server.close(), "close");
  const key = randomBytes(32).toString("base64");
  return {
    SLIPWAY_TABLES: `DefaultEndpointsProtocol=http;AccountName=bench;AccountKey=${key};TableEndpoint=http://${closed}/bench`,
    SLIPWAY_BUS: `Endpoint=sb://${closed};SharedAccessKeyName=bench;SharedAccessKey=${key};UseDevelopmentEmulator=true`,
    SLIPWAY_API_TOKEN: randomBytes(32).toString("hex"),
    SLIPWAY_ENCRYPTION_KEY: key,
    SLIPWAY_ARM_ENDPOINT: `https://${closed}`,
    SLIPWAY_AUTHORITY_HOST: `https://${closed}`,
    IDENTITY_ENDPOINT: `http://${closed}`,
    IDENTITY_HEADER: "bench",
  };
}
