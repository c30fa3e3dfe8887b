import type { AddressInfo } from "node:net";
import { LOOPBACK } from "../loopback.ts";
import type { MetadataStore } from "./azurite-internals.ts";
import azurite from "./azurite-modules.cjs";
import { saveInBackground } from "./background-save.ts";
import { seekByKey } from "./key-order.ts";

/** Longer than clients keep idle connections, so that none is closed under a request. */
const KEEP_ALIVE_SECONDS = 3600;

export interface TableServer {
  port: number;
  saveAndClose(): Promise<void>;
}

/** With no additions, this is Azurite as it is published. */
export async function startTableServer(
  databasePath: string,
  additions: ((store: MetadataStore) => void)[] = [seekByKey, saveInBackground],
): Promise<TableServer> {
  azurite.telemetry().AzuriteTelemetryClient.enableTelemetry = false;
  const Configuration = azurite.configuration().default;
  const Azurite = azurite.server().default;
  const server = new Azurite(
    new Configuration(LOOPBACK, 0, KEEP_ALIVE_SECONDS, databasePath, false, false),
  );
  for (const addTo of additions) addTo(server.metadataStore);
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
