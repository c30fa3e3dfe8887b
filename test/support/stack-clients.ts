import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ArmBody, Fault, LoggedRequest } from "../../infra/local/arm/simulator.ts";
import type { Endpoints } from "../../infra/local/stack.ts";
import { ApiClient } from "./api-client.ts";
import { send } from "./send.ts";

export function clientsFor(endpoints: Endpoints) {
  const api = new ApiClient(endpoints.token, (sent) => send(sent, endpoints.ca), endpoints.api);
  return { api, simulator: new SimulatorClient(endpoints) };
}

/** Reaches a stack that another process serves. */
export function connectTo(dataDir: string) {
  return clientsFor(JSON.parse(readFileSync(join(dataDir, "endpoints.json"), "utf8")));
}

export function sendToSimulator(
  endpoints: Endpoints,
  method: string,
  path: string,
  sent?: unknown,
) {
  const { arm, armToken, ca } = endpoints;
  const headers = { authorization: `Bearer ${armToken}`, "content-type": "application/json" };
  const init = { method, headers, body: sent === undefined ? undefined : JSON.stringify(sent) };
  return send(new Request(`${arm}${path}`, init), ca);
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
    const response = await sendToSimulator(this.endpoints, method, `/_simulator/${path}`, sent);
    const body = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${body}`);
    return body ? JSON.parse(body) : undefined;
  }
}
