import { rmSync } from "node:fs";
import { join } from "node:path";
import { appSettings } from "./app-settings.ts";
import { type ArmServer, startArmServer } from "./arm/server.ts";
import type { ArmSimulator } from "./arm/simulator.ts";
import { type Broker, startBroker } from "./broker/broker.ts";
import { startClusters } from "./clusters/server/start.ts";
import { consoleLink } from "./console-token.ts";
import { type ArmMode, type DataFolder, openDataFolder } from "./data-folder.ts";
import { type Endpoints, publishEndpoints } from "./endpoints.ts";
import { alwaysReadyIn } from "./host/always-ready.ts";
import { ColdStarts } from "./host/cold-starts.ts";
import { startHost } from "./host/host.ts";
import type { FunctionApp } from "./host/worker-process.ts";
import { LogFile } from "./log-file.ts";
import { preferringPort } from "./loopback.ts";
import { builtFile, packageRoot } from "./package-files.ts";
import { startTables } from "./tables/azurite.ts";
import { Teardown } from "./teardown.ts";

export type { Endpoints };

const EVENT_QUEUE = "resource-events";

export interface StackOptions {
  /** The API's port. 0 picks a free one. */
  port: number;
  dataDir: string;
  arm: ArmMode;
  /** Divides the simulator's durations, and Slipway's own waits to match. */
  speed: number;
  workers: number;
  /** Milliseconds that a cold function takes to start, at speed 1. Without it, none goes cold. */
  coldStart?: number | undefined;
  /** Milliseconds that a request to the simulator takes, at speed 1. */
  armLatency?: number | undefined;
  /** More app settings. They may replace the stack's timings, but not its wiring. */
  settings?: Record<string, string>;
  /** Receives each line that goes to the log file. */
  log?: (line: string) => void;
  /**
   * False leaves the simulator's VMs to the caller. Their names and addresses are then dialled as
   * they are, so the stack must run in a network namespace with no route out.
   */
  lightVms?: boolean;
  /** Another function app to host in Slipway's place. */
  app?: FunctionApp;
}

export interface Stack {
  endpoints: Endpoints;
  /** Opens the console, signed in as an operator. */
  consoleLink: string;
  kubeconfigPath: string;
  logPath: string;
  workerPids: () => number[];
  broker: Broker;
  tablesConnection: string;
  /** Absent without the option `coldStart`. */
  coldStarts: ColdStarts | undefined;
  /** Absent when Azure is real. */
  simulator: ArmSimulator | undefined;
  /** Resolves if a part dies for good. The caller should then stop the stack. */
  failed: Promise<Error>;
  /** Resolves once every process has ended and everything is saved. Safe to call twice. */
  stop(): Promise<void>;
}

type Log = (source: string, line: string) => void;

/** Starts everything that Slipway runs on, on loopback. If it fails, nothing is left running. */
export async function startStack(options: StackOptions): Promise<Stack> {
  checkOptions(options);
  const teardown = new Teardown();
  try {
    return await startParts(options, teardown);
  } catch (error) {
    // The start-up error matters more than an error in the teardown.
    await teardown.run().catch(() => {});
    throw error;
  }
}

async function startParts(options: StackOptions, teardown: Teardown): Promise<Stack> {
  const { port, speed, workers, settings = {}, lightVms = true, app = shippedApp() } = options;
  const folder = await openDataFolder(options.dataDir, options.arm);
  teardown.add(() => folder.release());
  const { paths, secrets, certificates } = folder;
  const withdrawEndpoints = (): void => rmSync(paths.endpoints, { force: true });
  withdrawEndpoints();
  const log = openLog(paths.log, options.log, teardown);

  const coldStarts = coldStartsFor(options, log);
  const host = await startHost({ port, tls: certificates, log, coldStarts });
  teardown.add(() => host.stop());

  const tables = await startTables({ dataDir: paths.state, log: (line) => log("tables", line) });
  teardown.add(() => tables.stop());

  const arm = options.arm === "simulator" ? await startSimulator(folder, options, log) : undefined;
  teardown.add(() => arm?.close());

  const clusters =
    arm && lightVms
      ? await startClusters({
          simulator: arm.simulator,
          speed,
          port: folder.ports.clusters,
          tls: certificates,
          stateFile: join(paths.state, "clusters.json"),
          api: { url: host.internalUrl, token: secrets.apiToken, ca: certificates.ca },
          log: (line) => log("clusters", line),
        })
      : undefined;
  teardown.add(() => clusters?.close());

  const broker = await preferringPort(folder.ports.bus, (busPort) =>
    startBroker({
      port: busPort,
      stateFile: join(paths.state, "bus.jsonl"),
      key: secrets.busKey,
      gate: coldStarts,
    }),
  );
  teardown.add(() => broker.close());
  // As an Event Grid subscription would. It ends before the broker does.
  const unsubscribe = arm?.simulator.onResourceEvent((event) => broker.enqueue(EVENT_QUEUE, event));
  teardown.add(() => unsubscribe?.());
  folder.rememberPorts({ arm: arm && portOf(arm), bus: broker.port, clusters: clusters?.port });

  const wiring = {
    ...secrets,
    tables: tables.connectionString,
    bus: broker.connectionString,
    simulator: arm && { ...arm, caPath: paths.ca, addressMap: clusters?.addressMap },
  };
  const environment = appSettings(wiring, {
    speed,
    hasColdStarts: coldStarts !== undefined,
    settings,
    inherited: process.env,
  });
  // The host took its port first, to fail early, but its workers must stop before what they use.
  teardown.add(() => host.stop());
  await host.startWorkers(workers, { app, environment });

  const endpoints = {
    api: host.url,
    token: secrets.apiToken,
    ca: certificates.ca,
    ...(arm && { arm: arm.url, armToken: arm.token }),
    serviceBus: broker.connectionString,
  };
  publishEndpoints(endpoints, paths, clusters?.addressMap);
  teardown.add(withdrawEndpoints);
  log("host", `serving ${host.url} with --arm ${options.arm} --workers ${workers}`);

  return {
    endpoints,
    consoleLink: consoleLink(host.url, secrets.apiToken),
    kubeconfigPath: paths.kubeconfig,
    logPath: paths.log,
    workerPids: () => host.workerPids(),
    broker,
    tablesConnection: tables.connectionString,
    coldStarts,
    simulator: arm?.simulator,
    failed: Promise.race([host.failed, tables.failed, folder.lost]),
    stop: () => teardown.run(),
  };
}

function checkOptions({ arm, speed, workers, armLatency }: StackOptions): void {
  if (!(Number.isFinite(speed) && speed > 0)) throw new Error("--speed must be more than zero");
  if (!(Number.isInteger(workers) && workers > 0)) {
    throw new Error("--workers must be a whole number, at least 1");
  }
  if (arm === "azure" && speed !== 1) {
    throw new Error("--speed applies only to the simulator: leave it out with --arm azure");
  }
  if (arm === "azure" && armLatency) {
    throw new Error("--arm-latency applies only to the simulator: leave it out with --arm azure");
  }
}

function coldStartsFor(
  { coldStart, speed, settings }: StackOptions,
  log: Log,
): ColdStarts | undefined {
  if (coldStart === undefined) return undefined;
  const alwaysReady = alwaysReadyIn({ ...process.env, ...settings });
  const model = { coldStart: Math.round(coldStart / speed), alwaysReady };
  return new ColdStarts(model, (line) => log("host", line));
}

function shippedApp(): FunctionApp {
  return { main: builtFile("app/index.js"), hostJson: join(packageRoot(), "host.json") };
}

function openLog(path: string, copy: StackOptions["log"], teardown: Teardown): Log {
  const file = new LogFile(path);
  teardown.add(() => file.close());
  return (source, text) => {
    const line = `${new Date().toISOString()} ${source} ${text}`;
    file.write(line);
    copy?.(line);
  };
}

/** Stored operations hold the simulator's URL, so it goes back to its old port if it can. */
async function startSimulator(
  folder: DataFolder,
  { speed, armLatency = 0 }: StackOptions,
  log: Log,
): Promise<ArmServer> {
  const { paths, ports, certificates } = folder;
  const tls = { key: certificates.key, cert: certificates.cert };
  const stateFile = join(paths.state, "arm.json");
  const arm = await preferringPort(ports.arm, (port) =>
    startArmServer({ port, tls, stateFile, speed, latency: armLatency / speed }),
  );
  if (ports.arm !== undefined && ports.arm !== portOf(arm)) {
    log("host", `the simulator moved to ${arm.url}, because port ${ports.arm} is in use`);
  }
  return arm;
}

function portOf({ url }: ArmServer): number {
  return Number(new URL(url).port);
}
