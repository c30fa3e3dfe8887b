import type { ApiOptions } from "./api/api.ts";
import { CommandReceiver, type CommandMessage, type DeadLetter } from "./api/commands/receiver.ts";
import type { Operations } from "./api/routes/operations.ts";
import { SdkAzure, type SdkAzureOptions } from "./azure/client/sdk-azure.ts";
import type { Bus } from "./bus/bus.ts";
import type { Queues } from "./bus/queues.ts";
import { diagnose } from "./operations/doctor/diagnose.ts";
import { Backups } from "./operations/backups.ts";
import { clusterMoves } from "./operations/cluster-moves.ts";
import { Engine } from "./engine/engine.ts";
import { NO_WARM_UPS, SharedWarmer } from "./engine/warming/warmer.ts";
import { readiness } from "./operations/readiness.ts";
import { azureClusterUser } from "./jobs/azure-cluster/access.ts";
import { infrastructureUser } from "./jobs/gardener/access.ts";
import { checkIdentitiesFromClasses } from "./jobs/topology/identity-check.ts";
import { rotateKey } from "./operations/rotate-key.ts";
import { kindsFor, type Services } from "./kinds.ts";
import { serveStatus } from "./engine/kstatus/serve-status.ts";
import { enrolmentVerdict } from "./enrolment-verdict.ts";
import { objectAccess } from "./engine/writes/object-access.ts";
import { aksUsers } from "./jobs/aks/control-plane/access.ts";
import { machineActions } from "./jobs/machines/azure-machine/required-actions.ts";
import { machineExposure } from "./jobs/machines/secrets/exposure.ts";
import type { Outbound } from "./kube/outbound.ts";
import { receiveResourceEvents } from "./azure/drift-events.ts";
import { findKind } from "./model/kind.ts";
import type { ObjectKey } from "./model/object.ts";
import queueNames from "./queues.json" with { type: "json" };
import type { Clock } from "./runtime/clock.ts";
import type { Log } from "./runtime/log.ts";
import type { Settings } from "./runtime/settings.ts";
import { Signer } from "./runtime/signer.ts";
import { Archive } from "./store/archive.ts";
import { Cipher } from "./store/cipher.ts";
import { SuspensionStore } from "./store/suspension.ts";
import { Store, type Tables } from "./store/store.ts";
import { WarmUpStore } from "./store/warm-up-store.ts";
import { notableLog } from "./telemetry/notable-log.ts";

/** The clients for everything outside the process. Tests replace them. */
export interface Clients extends Pick<SdkAzureOptions, "credentialFor" | "httpClient"> {
  tables: Tables;
  bus: Bus;
  queues: Queues;
  outbound: Outbound;
  clock: Clock;
  log: Log;
}

export interface App {
  engine: Engine<Services>;
  /** For `createApi`, which an instance that only takes messages need not load. */
  apiOptions: ApiOptions;
  receiveCommand(message: CommandMessage): Promise<DeadLetter | undefined>;
  receiveResourceEvents(message: unknown): Promise<void>;
}

/** Every queue that Slipway receives from. The Bicep template reads the same file. */
export const QUEUES: readonly string[] = [
  ...queueNames.triggers,
  ...Object.values(queueNames.phases).flat(),
];

/** The one place where Slipway is put together. */
export function createApp(settings: Settings, clients: Clients): App {
  const { tables, bus, queues, outbound, clock, credentialFor, httpClient } = clients;
  const log = notableLog(clients.log, settings.telemetry, clock);
  const { timing } = settings;
  const kinds = kindsFor(settings.machines);
  const cipher = new Cipher(settings.encryptionKey, settings.decryptionKeys);
  const isSecret = (key: ObjectKey): boolean => findKind(kinds, key)?.secret === true;
  const suspensions = new SuspensionStore(tables.index, clock, timing.call);
  const store = new Store(
    { objects: suspensions.fence(tables.objects), index: suspensions.fence(tables.index) },
    cipher,
    isSecret,
    ({ group, kind }) =>
      !kinds.some((row) => row.kind === kind && row.group === group && !row.sharesName),
    clock,
  );
  const azure = new SdkAzure({
    settings: settings.azure,
    throttles: store.throttles,
    timing,
    clock,
    credentialFor,
    httpClient,
  });
  const signer = new Signer(settings.encryptionKey, settings.decryptionKeys);
  const services = { azure, claims: store.claims, outbound, signer, machines: settings.machines };
  const warmer = settings.warmUps
    ? new SharedWarmer({ store: new WarmUpStore(suspensions.fence(tables.index)), bus, clock, log })
    : NO_WARM_UPS;
  const environment = { kinds, services, store, bus, warmer, clock, timing, log };
  const engine = new Engine(environment, suspensions);
  const installation = {
    environment,
    tables,
    suspensions,
    queues,
    queueNames: QUEUES,
    azureUsers: [
      azureClusterUser(machineActions(objectAccess(environment), settings.machines)),
      infrastructureUser,
      ...aksUsers(objectAccess(environment)),
    ],
    jobChecks: { "identities made from classes": () => checkIdentitiesFromClasses(store) },
  };
  const operations: Operations = {
    isReady: readiness({ tables, queues, clock, log }),
    diagnose: (focus) => diagnose(installation, focus),
    rotateKey: () => rotateKey(environment),
    backups: new Backups(new Archive(tables, cipher, isSecret), suspensions, clock, log),
    clusters: clusterMoves(environment),
  };
  const findExposure = machineExposure(objectAccess(environment), settings.machines);
  const commands = new CommandReceiver({
    findExposure,
    controlPlane: engine,
    kinds,
    ownQueues: QUEUES,
    bus,
    clock,
    log,
  });
  const drift = { claims: store.claims, wakeFor: engine.wakeFor.bind(engine) };
  return {
    engine,
    apiOptions: {
      controlPlane: engine,
      kinds,
      clock,
      auth: settings.auth,
      log,
      operations,
      findExposure,
      serveStatus: serveStatus(environment, enrolmentVerdict(settings.machines)),
    },
    receiveCommand: (message) => commands.receive(message),
    receiveResourceEvents: (body) => receiveResourceEvents(drift, body),
  };
}
