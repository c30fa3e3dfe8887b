import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { ArmBody, Fault, LoggedRequest } from "../../infra/local/arm/simulator.ts";
import { startStack, type Endpoints, type StackOptions } from "../../infra/local/stack.ts";
import { ApiClient } from "./api-client.ts";
import { send } from "./send.ts";

/** An empty folder that lasts for the current test. */
export function dataFolder() {
  const folder = mkdtempSync(join(tmpdir(), "slipway-stack-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The real stack, on simulated Azure, for the length of the current test. */
export async function startLocalStack(options: Partial<Omit<StackOptions, "arm">> = {}) {
  const dataDir = options.dataDir ?? dataFolder();
  const defaults = { port: 0, speed: 20, workers: 1 };
  const stack = await startStack({ ...defaults, ...options, dataDir, arm: "simulator" });
  onTestFinished(() => stack.stop());
  return { ...stack, ...clientsFor(stack.endpoints), dataDir };
}

/** Reaches a stack that another process serves. */
export function connectTo(dataDir: string) {
  return clientsFor(JSON.parse(readFileSync(join(dataDir, "endpoints.json"), "utf8")));
}

/** Resolves with the first truthy answer. The limit is spent only when a test fails. */
export function until<T>(condition: () => T | Promise<T>) {
  return vi.waitUntil(condition, { timeout: 120_000, interval: 50 });
}

function clientsFor(endpoints: Endpoints) {
  const api = new ApiClient(endpoints.token, (sent) => send(sent, endpoints.ca), endpoints.api);
  return { api, simulator: new SimulatorClient(endpoints) };
}

class SimulatorClient {
  constructor(private readonly endpoints: Endpoints) {}

  resources(): Promise<ArmBody[]> {
    return this.call("GET", "resources");
  }

  requests(): Promise<LoggedRequest[]> {
    return this.call("GET", "requests");
  }

  /** Such as `PUT demo-vnet`, refused ones included. */
  async writes() {
    return (await this.requests())
      .filter(({ method }) => method !== "GET")
      .map(({ method, path }) => `${method} ${path.split("/").at(-1)}`);
  }

  async addFault(fault: Fault) {
    await this.call("POST", "faults", fault);
  }

  async clearFaults() {
    await this.call("DELETE", "faults");
  }

  private async call(method: string, path: string, sent?: unknown) {
    const { arm, armToken, ca } = this.endpoints;
    const headers = { authorization: `Bearer ${armToken}`, "content-type": "application/json" };
    const init = { method, headers, body: sent === undefined ? undefined : JSON.stringify(sent) };
    const response = await send(new Request(`${arm}/_simulator/${path}`, init), ca);
    const body = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${body}`);
    return body ? JSON.parse(body) : undefined;
  }
}
