import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { atMost, median, type Result } from "./result.ts";
import { inFolder } from "./stack.ts";

const ROUNDS = 15;
/** What the app imports with telemetry off. */
const SDKS = ["functions", "data-tables", "service-bus", "identity", "arm-network"];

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
  const traced = { ...settings, OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${port}` };

  return inFolder(async (folder) => {
    const probe = join(folder, "probe.mjs");
    const stdin = { contents: PROBE, resolveDir: "." };
    await build({ stdin, outfile: probe, bundle: true, platform: "node", format: "esm" });
    const timeImport = async (path: string, env: Record<string, string>) => {
      const { stdout } = await promisify(execFile)(process.execPath, [probe, path], { env });
      return Number(stdout.trim().split("\n").at(-1));
    };

    const [bundle, unbundled] = [resolve("dist/app/index.js"), writeUnbundledApp(folder)];
    const times = { sdks: [] as number[], plain: [] as number[], traced: [] as number[] };
    for (let round = 0; round < ROUNDS; round += 1) {
      times.sdks.push(await timeImport(unbundled, settings));
      times.plain.push(await timeImport(bundle, settings));
      times.traced.push(await timeImport(bundle, traced));
    }
    const sdks = median(times.sdks);
    const row = (measure: string, time: number) =>
      atMost(0.4, time / sdks, {
        measure,
        slipway: `${time.toFixed(0)} ms`,
        against: `${sdks.toFixed(0)} ms for the five Azure SDKs alone, unbundled`,
      });
    return [
      row("Importing the bundle", median(times.plain)),
      row("The same, with an OTLP collector set", median(times.traced)),
    ];
  }).finally(() => collector.close());
}

/** Imports each SDK by its package's name, and registers one function that does nothing. */
function writeUnbundledApp(folder: string) {
  const path = join(folder, "unbundled.mjs");
  const urlOf = (name: string) => JSON.stringify(import.meta.resolve(`@azure/${name}`));
  const lines = [
    ...SDKS.map((name) => `import ${urlOf(name)};`),
    `import { app } from ${urlOf("functions")};`,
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
