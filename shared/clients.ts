import { TableClient } from "@azure/data-tables";
import { ServiceBusClient } from "@azure/service-bus";
import type { Clients } from "./app.ts";
import { credentialFor, managedIdentity } from "./azure/client/credentials.ts";
import { ServiceBusQueues } from "./bus/service-bus-queues.ts";
import { ServiceBus } from "./bus/service-bus.ts";
import { withAddressMap } from "./kube/address-map.ts";
import { guardedHttp } from "./kube/guarded-http.ts";
import { systemClock } from "./runtime/clock.ts";
import type { Log } from "./runtime/log.ts";
import type { Settings } from "./runtime/settings.ts";
import { AzureTable } from "./store/azure-table.ts";
import { TABLE_NAMES } from "./store/table-names.ts";

/** The SDKs would sleep between retries. Here a retry is a redelivery, or the timer. */
const NO_RETRIES = { retryOptions: { maxRetries: 0 } };

/** The real clients for the endpoints that the settings name. */
export function createClients(settings: Settings, log: Log): Clients {
  const { call } = settings.timing;
  const table = (name: string): AzureTable =>
    new AzureTable(tableClient(settings, name), systemClock, call);
  const client = busClient(settings);
  const { addressMap } = settings.outbound;
  const direct = guardedHttp(settings.outbound);
  return {
    tables: { objects: table(TABLE_NAMES.objects), index: table(TABLE_NAMES.index) },
    bus: new ServiceBus(client, systemClock, call),
    queues: new ServiceBusQueues(client, systemClock, call),
    outbound: addressMap ? withAddressMap({ url: addressMap }, direct) : direct,
    clock: systemClock,
    log,
    credentialFor,
  };
}

function tableClient({ tables, azure }: Settings, name: string): TableClient {
  if ("connectionString" in tables) {
    // Whoever wrote the connection string chose its scheme, and a shared key only signs.
    const options = { ...NO_RETRIES, allowInsecureConnection: true };
    return TableClient.fromConnectionString(tables.connectionString, name, options);
  }
  return new TableClient(tables.address, name, managedIdentity(tables.clientId, azure), NO_RETRIES);
}

export function busClient({ bus, azure }: Settings): ServiceBusClient {
  return "connectionString" in bus
    ? new ServiceBusClient(bus.connectionString, NO_RETRIES)
    : new ServiceBusClient(bus.address, managedIdentity(bus.clientId, azure), NO_RETRIES);
}
