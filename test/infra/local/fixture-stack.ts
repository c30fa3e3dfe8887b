import { TableClient } from "@azure/data-tables";
import { type Endpoints, type StackOptions, startStack } from "../../../infra/local/stack.ts";
import { TABLE_NAMES } from "../../../shared/store/table-names.ts";
import { fixtureApp } from "./fixture-app/app.ts";
import { call } from "./https.ts";

export function startFixtureStack(dataDir: string, options: Partial<StackOptions> = {}) {
  return startStack({
    port: 0,
    dataDir,
    arm: "simulator",
    speed: 1,
    workers: 1,
    app: fixtureApp,
    ...options,
    settings: { FIXTURE_QUEUE: "work", ...options.settings },
  });
}

export async function workerEnvironment({ api, ca }: Endpoints): Promise<Record<string, string>> {
  return (await call(`${api}/fixture/environment`, { ca })).json;
}

export async function objectsTable(endpoints: Endpoints) {
  const { SLIPWAY_TABLES = "" } = await workerEnvironment(endpoints);
  return TableClient.fromConnectionString(SLIPWAY_TABLES, TABLE_NAMES.objects, {
    allowInsecureConnection: true,
    retryOptions: { maxRetries: 0 },
  });
}
