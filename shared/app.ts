import { createApi, type Api } from "./api/api.ts";
import { SdkAzure, type SdkAzureOptions } from "./azure/sdk-azure.ts";
import type { Bus } from "./bus/bus.ts";
import { Engine } from "./engine/engine.ts";
import { kinds } from "./kinds.ts";
import { receiveResourceEvents } from "./network/drift-events.ts";
import type { NetworkServices } from "./network/visit.ts";
import { findKind } from "./objects/kind.ts";
import type { Clock } from "./runtime/clock.ts";
import type { Log } from "./runtime/log.ts";
import type { Settings } from "./runtime/settings.ts";
import { Cipher } from "./store/cipher.ts";
import { Store, type Tables } from "./store/store.ts";

/** Everything that reaches outside the process. */
export interface Edges extends Pick<SdkAzureOptions, "credentialFor" | "httpClient"> {
  tables: Tables;
  bus: Bus;
  clock: Clock;
  log: Log;
}

export interface App {
  engine: Engine<NetworkServices>;
  api: Api;
  receiveResourceEvents(message: unknown): Promise<void>;
}

/** The one place where Slipway is put together. */
export function createApp(settings: Settings, edges: Edges): App {
  const { tables, bus, clock, log, credentialFor, httpClient } = edges;
  const { timing } = settings;
  const cipher = new Cipher(settings.encryptionKey);
  const store = new Store(tables, cipher, (key) => findKind(kinds, key)?.secret === true);
  const azure = new SdkAzure({
    settings: settings.azure,
    throttles: store.throttles,
    timing,
    clock,
    credentialFor,
    httpClient,
  });
  const services = { azure, claims: store.claims };
  const engine = new Engine({ kinds, services, store, bus, clock, timing, log });
  const api = createApi({ controlPlane: engine, kinds, clock, token: settings.apiToken, log });
  const drift = { claims: store.claims, wakeFor: engine.wakeFor.bind(engine) };
  return { engine, api, receiveResourceEvents: (body) => receiveResourceEvents(drift, body) };
}
