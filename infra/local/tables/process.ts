// Azurite's table service as a child process, which saves whenever and however its parent ends.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { TableServiceClient } from "@azure/data-tables";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { TABLE_NAMES } from "../../../shared/store/table-names.ts";
import { LOOPBACK } from "../loopback.ts";
import { exitWithFailure, stopRequested, tellParent } from "../parent.ts";
import { lockFolder } from "../process-lock.ts";
import { startTableServer } from "./table-server.ts";

export interface TablesReady {
  type: "ready";
  connectionString: string;
}

const ACCOUNT = "slipway";
/** The previous process may still be saving, if its parent has only just been killed. */
const PREVIOUS_SAVE_WAIT = 20 * SECOND;

async function serveTables(folder: string): Promise<void> {
  const stopping = stopRequested();
  process.umask(0o077);
  const unlock = await lockFolder(folder, {
    timeout: PREVIOUS_SAVE_WAIT,
    onLost: (error) => void exitWithFailure(error),
  });

  // This replaces Azurite's default account, whose key is published.
  const key = randomBytes(32).toString("base64");
  process.env.AZURITE_ACCOUNTS = `${ACCOUNT}:${key}`;
  const server = await startTableServer(join(folder, "tables.json"));
  const connectionString = [
    "DefaultEndpointsProtocol=http",
    `AccountName=${ACCOUNT}`,
    `AccountKey=${key}`,
    `TableEndpoint=http://${LOOPBACK}:${server.port}/${ACCOUNT}`,
  ].join(";");

  const service = TableServiceClient.fromConnectionString(connectionString, {
    allowInsecureConnection: true,
  });
  await Promise.all(Object.values(TABLE_NAMES).map((name) => service.createTable(name)));
  const ready: TablesReady = { type: "ready", connectionString };
  await tellParent(ready);

  await stopping;
  await server.saveAndClose();
  await unlock();
}

await serveTables(process.argv[2] ?? ".").catch(exitWithFailure);
process.exit(0);
