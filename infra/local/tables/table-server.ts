import type { Server } from "node:http";
import { createRequire } from "node:module";
import type { AddressInfo } from "node:net";
import { LOOPBACK } from "../loopback.ts";

// Azurite has no public API. These are the parts of its pinned version that its own command uses.
interface AzuriteServer {
  httpServer: Server;
  metadataStore: { saveDBState(): Promise<void> };
  start(): Promise<void>;
  close(): Promise<void>;
}

interface AzuriteModules {
  "common/Telemetry": { AzuriteTelemetryClient: { enableTelemetry: boolean } };
  "table/TableServer": { default: new (configuration: object) => AzuriteServer };
  "table/TableConfiguration": {
    default: new (
      host: string,
      port: number,
      keepAliveSeconds: number,
      databasePath: string,
      debugLog: boolean,
      accessLog: boolean,
    ) => object;
  };
}

/** Longer than clients keep idle connections, so that none is closed under a request. */
const KEEP_ALIVE_SECONDS = 3600;

export interface TableServer {
  port: number;
  saveAndClose(): Promise<void>;
}

export async function startTableServer(databasePath: string): Promise<TableServer> {
  load("common/Telemetry").AzuriteTelemetryClient.enableTelemetry = false;
  const Configuration = load("table/TableConfiguration").default;
  const Azurite = load("table/TableServer").default;
  const server = new Azurite(
    new Configuration(LOOPBACK, 0, KEEP_ALIVE_SECONDS, databasePath, false, false),
  );
  await server.start();
  return {
    port: (server.httpServer.address() as AddressInfo).port,
    async saveAndClose() {
      // From here on nothing is acknowledged, so the save holds every write that was.
      server.httpServer.closeAllConnections();
      await server.close();
      // close() does not wait for a periodic save that is under way. This one queues behind it.
      await server.metadataStore.saveDBState();
    },
  };
}

function load<Name extends keyof AzuriteModules>(name: Name): AzuriteModules[Name] {
  return createRequire(import.meta.url)(`azurite/dist/src/${name}.js`) as AzuriteModules[Name];
}
