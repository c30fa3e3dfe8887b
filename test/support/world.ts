import { ArmSimulator } from "../../infra/local/arm/simulator.ts";
import type { Journal } from "../../infra/local/arm/state/state.ts";
import { SimulatedClusters } from "../../infra/local/clusters/clusters.ts";
import { COMMANDS } from "../../shared/api/commands/command.ts";
import type { App } from "../../shared/app.ts";
import { WAKE_DEPENDENTS } from "../../shared/engine/dependents/send-notice.ts";
import type { Outbound } from "../../shared/kube/outbound.ts";
import { RESOURCE_EVENTS } from "../../shared/azure/drift-events.ts";
import { HOUR, MINUTE } from "../../shared/runtime/clock.ts";
import { jsonLog } from "../../shared/runtime/log.ts";
import { readSettings } from "../../shared/runtime/settings.ts";
import { ApiClient } from "./api-client.ts";
import { clusterOutbound } from "./cluster-outbound.ts";
import { UNUSED_CONNECTIONS } from "./connections.ts";
import { identity } from "./manifests.ts";
import { MemoryBus, type Delivery } from "./memory-bus.ts";
import { MemoryTable } from "./memory-table.ts";
import { Platform, type PlatformOptions } from "./platform.ts";
import { Portal } from "./portal.ts";
import { CryptoWork } from "./real-crypto.ts";
import { VirtualClock } from "./virtual-clock.ts";
import { isWarming, Worker, type Interceptor } from "./worker.ts";

const TOKEN = "a-token-for-the-tests";
const ARM = "https://arm.test";
const MAX_STEPS = 200_000;
/** A queue of the sender's, for replies to commands. Read them from `bus.sent`. */
export const REPLIES = "replies";

export interface WorldOptions {
  /** When it starts. */
  now?: number;
  /** Holds the Azure that it starts with. */
  journal?: Journal;
  /** Without one, all functions share a process that is always warm, and calls take no time. */
  platform?: PlatformOptions;
}

/**
 * The whole product in one process, on a virtual clock: the real API, engine, phases and ARM
 * client, against the simulator and an in-memory table and bus. Nothing happens between awaits
 * of `until`, `settle` or `pass`.
 */
export class World {
  readonly clock: VirtualClock;
  readonly tables = { objects: new MemoryTable(), index: new MemoryTable() };
  readonly bus: MemoryBus;
  readonly azure: ArmSimulator;
  /** The VMs that Azure starts, and the clusters that they form. */
  readonly clusters: SimulatedClusters;
  readonly platform?: Platform;
  /** Slipway, as a user reaches it. It answers at once, whatever the platform. */
  readonly api = new ApiClient(TOKEN, (request) =>
    this.worker.run(({ api }) => api.fetch(request)),
  );
  /**
   * The same API through the platform's `http` function. Awaiting a request lets time pass until
   * it is answered, so make one at a time, and none inside the condition of `until`.
   */
  readonly user = new ApiClient(TOKEN, async (request) => {
    const job = ({ api }: Worker["app"]) => api.fetch(request);
    let answered = false;
    const response = this.platform?.request(job) ?? this.worker.run(job);
    void Promise.allSettled([response]).then(() => (answered = true));
    await this.until(() => answered);
    return response;
  });
  /** Azure, as someone else reaches it. */
  readonly portal = new Portal(this);
  /** What answers at the addresses that users name, by host. */
  readonly hosts = new Map<string, Outbound>();
  /** The client ids that Slipway cannot sign in as. */
  readonly refusedClients = new Set<string>();
  readonly logs: string[] = [];
  /** Sees every call that Slipway makes, and may delay it, fail it or crash around it. */
  intercept: Interceptor = (_, proceed) => proceed();
  /** Sees the calls for warm-ups instead. They do no work, and have ceilings of their own. */
  interceptWarming: Interceptor = (_, proceed) => proceed();
  settings;
  private worker;
  private readonly crypto = new CryptoWork();

  constructor(
    settings: Record<string, string> = {},
    { now, journal, platform }: WorldOptions = {},
  ) {
    this.clock = new VirtualClock(now);
    this.platform =
      platform && new Platform(this.clock, platform, (around) => this.newWorker(around));
    this.bus = new MemoryBus(this.clock, (delivery) => {
      const job = (app: App) => dispatch(app, delivery, this.bus);
      const onPlatform = this.platform && delivery.queue !== REPLIES;
      return onPlatform ? this.platform.receive(delivery.queue, job) : this.worker.run(job);
    });
    const origin = settings["SLIPWAY_ARM_ENDPOINT"] ?? ARM;
    this.azure = new ArmSimulator({ clock: this.clock, origin, journal });
    this.clusters = new SimulatedClusters({ clock: this.clock, cloud: this.azure });
    this.settings = settingsWith(settings);
    this.worker = this.newWorker();
    const tick = () => {
      const job = ({ engine }: App) => engine.sweep();
      (this.platform?.tick(job) ?? this.worker.run(job)).catch(() => {});
      this.clock.after(MINUTE, tick);
    };
    this.clock.after(MINUTE, tick);
  }

  /** With the usual identity in place, and its arrival no longer waking anything. */
  static async withIdentity(settings: Record<string, string> = {}, options: WorldOptions = {}) {
    const world = new World(settings, options);
    await world.api.apply(identity());
    await world.settle();
    return world;
  }

  /** As an Event Grid subscription that delivers to Slipway's queue. */
  subscribeToEvents() {
    this.azure.onResourceEvent((event) => void this.bus.send(RESOURCE_EVENTS, event));
  }

  /** As kill -9 and a restart. The messages that it held are delivered again. */
  crash() {
    this.platform?.crash();
    this.worker.kill();
    this.worker = this.newWorker();
  }

  restartWith(settings: Record<string, string>) {
    this.settings = settingsWith(settings);
    this.crash();
  }

  /** Lets time pass until the condition holds, and fails if that takes longer than `within`. */
  until(condition: () => unknown, within = HOUR) {
    return this.crypto.during(() => this.advanceUntil(condition, within));
  }

  private async advanceUntil(condition: () => unknown, within: number) {
    const deadline = this.clock.now() + within;
    for (let step = 0; step < MAX_STEPS; step += 1) {
      await this.crypto.drain();
      if (await condition()) return;
      const next = this.clock.nextAt!;
      if (next > deadline) break;
      this.clock.advance(next - this.clock.now());
    }
    const recent = this.logs.slice(-12).join("\n");
    throw new Error(`still waiting for ${condition.toString()}\n${recent}`);
  }

  /** Lets time pass until no function is running and no message is waiting or scheduled. */
  settle(within = HOUR) {
    return this.until(
      () => this.bus.size === 0 && !this.worker.busy && !this.platform?.busy,
      within,
    );
  }

  async pass(duration: number) {
    let over = false;
    this.clock.after(duration, () => (over = true));
    await this.until(() => over, duration);
  }

  /** The ARM requests since a mark, which is an earlier `azure.requests().length`. */
  requestsSince(mark = 0) {
    return this.azure.requests().slice(mark);
  }

  /** Such as `PUT demo-vnet`. */
  writesSince(mark = 0) {
    return this.requestsSince(mark)
      .filter(({ method }) => method !== "GET")
      .map(({ method, path }) => `${method} ${path.split("/").at(-1)}`);
  }

  private newWorker(around = this.platform?.count): Worker {
    const line = (text: string) => void this.logs.push(text);
    const { settings, clock, tables, bus, azure, refusedClients } = this;
    const log = jsonLog({ info: line, warn: line, error: line });
    const intercept: Interceptor = (effect, proceed) =>
      this[isWarming(effect) ? "interceptWarming" : "intercept"](
        effect,
        around ? () => around(effect, proceed) : proceed,
      );
    const outbound: Outbound = async (request) => {
      const { host } = (request.through ?? request).url;
      const answer = this.hosts.get(host) ?? clusterOutbound(this.clusters, clock);
      return answer(request);
    };
    return new Worker({
      settings,
      clock,
      tables,
      bus,
      azure,
      refusedClients,
      outbound,
      log,
      intercept,
    });
  }
}

/** What the files under functions/ do. */
async function dispatch(app: App, delivery: Delivery, bus: MemoryBus) {
  const { queue, body, sequenceNumber: sequence } = delivery;
  switch (queue) {
    case COMMANDS: {
      const facts = { sequence, enqueuedAt: 0, messageId: `message-${sequence}` };
      const bytes = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
      const error = await app.receiveCommand({ ...delivery, ...facts, body: bytes });
      if (error) bus.deadLetters.push({ ...delivery, error });
      return;
    }
    case REPLIES:
      return;
    case WAKE_DEPENDENTS:
      return app.engine.deliverNotice(body);
    case RESOURCE_EVENTS:
      return app.receiveResourceEvents(body);
    default:
      return app.engine.takeStep(body);
  }
}

function settingsWith(settings: Record<string, string>) {
  return readSettings({
    ...UNUSED_CONNECTIONS,
    SLIPWAY_API_TOKEN: TOKEN,
    SLIPWAY_ENCRYPTION_KEY: Buffer.alloc(32, 7).toString("base64"),
    SLIPWAY_ARM_ENDPOINT: ARM,
    ...settings,
  });
}
