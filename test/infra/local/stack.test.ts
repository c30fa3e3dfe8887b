import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { listenOnLoopback } from "../../../infra/local/loopback.ts";
import type { StackOptions } from "../../../infra/local/stack.ts";
import { startFixtureStack, workerEnvironment } from "./fixture-stack.ts";
import { call } from "./https.ts";
import { EVENTUALLY, scratchFolder } from "./scratch.ts";

async function start(dataDir: string, options?: Partial<StackOptions>) {
  const stack = await startFixtureStack(dataDir, options);
  onTestFinished(() => stack.stop());
  return stack;
}

async function occupy(port: number): Promise<number> {
  const server = createServer();
  onTestFinished(() => void server.close());
  return listenOnLoopback(server, port);
}

test("a stack publishes working endpoints, in files that only their owner can read", async () => {
  vi.stubEnv("AZURE_CLIENT_SECRET", "from the shell");
  onTestFinished(() => void vi.unstubAllEnvs());
  const dataDir = join(scratchFolder(), "data");
  const lines: string[] = [];
  const stack = await start(dataDir, { log: (line) => lines.push(line) });
  const { api, arm, armToken, ca, token } = stack.endpoints;

  expect(JSON.parse(readFileSync(join(dataDir, "endpoints.json"), "utf8"))).toEqual(
    stack.endpoints,
  );
  expect(parse(readFileSync(stack.kubeconfigPath, "utf8"))).toMatchObject({
    clusters: [{ cluster: { server: api, "certificate-authority-data": btoa(ca) } }],
    users: [{ user: { token } }],
  });
  const exposed = ["", ...readdirSync(dataDir)].filter(
    (name) => statSync(join(dataDir, name)).mode & 0o077,
  );
  expect(exposed).toEqual([]);

  const headers = { authorization: `Bearer ${armToken}` };
  expect((await call(`${arm}/_simulator/resources`, { ca, headers })).json).toEqual([]);
  const environment = await workerEnvironment(stack.endpoints);
  expect(environment).toMatchObject({ SLIPWAY_API_TOKEN: token, SLIPWAY_ARM_ENDPOINT: arm });
  expect(environment).not.toHaveProperty("AZURE_CLIENT_SECRET");

  stack.broker.enqueue("work", "a line to find");
  await expect.poll(() => lines.join("\n"), EVENTUALLY).toMatch(/worker-1 .*a line to find/);
  expect(readFileSync(stack.logPath, "utf8")).toContain("a line to find");

  await stack.stop();
  expect(existsSync(join(dataDir, "endpoints.json"))).toBe(false);
});

test("a restart keeps the credentials and the simulator's port, unless that is taken", async () => {
  const dataDir = scratchFolder();
  const first = await start(dataDir);
  await first.stop();
  const { arm, token, ca } = first.endpoints;

  const second = await start(dataDir);
  await second.stop();
  expect(second.endpoints).toMatchObject({ arm, token, ca });

  await occupy(Number(new URL(arm!).port));
  expect((await start(dataDir)).endpoints.arm).not.toBe(arm);
});

test("a start that fails says why, and leaves the folder free", async () => {
  const dataDir = scratchFolder();
  const port = await occupy(0);
  await expect(start(dataDir, { port })).rejects.toThrow(`port ${port} is in use`);

  const settings = { FIXTURE_BROKEN_IF: dataDir };
  await expect(start(dataDir, { settings })).rejects.toThrow("the fixture is broken");
  expect(existsSync(join(dataDir, "state", "lock"))).toBe(false);
  expect(existsSync(join(dataDir, "state", "tables", "lock"))).toBe(false);
});

test("real Azure has no simulator and no --speed", async () => {
  const dataDir = scratchFolder();
  await expect(start(dataDir, { arm: "azure", speed: 10 })).rejects.toThrow("--speed applies only");

  const { endpoints } = await start(dataDir, { arm: "azure" });
  expect(endpoints).not.toHaveProperty("arm");
  const environment = await workerEnvironment(endpoints);
  expect(environment.SLIPWAY_SIGN_IN).toBe("azure-cli");
  expect(environment).not.toHaveProperty("IDENTITY_ENDPOINT");
});

test("the stack reports that it has failed when table storage dies", async () => {
  const dataDir = scratchFolder();
  const stack = await start(dataDir);
  const pid = readFileSync(join(dataDir, "state", "tables", "lock.pid"), "utf8");
  process.kill(Number(pid), "SIGKILL");
  expect((await stack.failed).message).toBe("table storage stopped: killed by SIGKILL");
});

test("--speed divides a cold start and ARM's latency, which real Azure refuses", async () => {
  const dataDir = scratchFolder();
  await expect(start(dataDir, { arm: "azure", armLatency: 300 })).rejects.toThrow(
    "--arm-latency applies only",
  );

  const lines: string[] = [];
  const slow = { speed: 1000, coldStart: 200_000, armLatency: 400_000 };
  const { api, arm, ca } = (await start(dataDir, { ...slow, log: (line) => lines.push(line) }))
    .endpoints;
  await call(`${api}/fixture`, { ca });
  expect(lines.join()).toContain('function "http" is cold, and starts in 0.2 s');
  const began = Date.now();
  await call(`${arm}/subscriptions`, { ca });
  expect(Date.now() - began).toBeGreaterThan(390);
});
