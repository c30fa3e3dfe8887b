import { setImmediate } from "node:timers/promises";
import { z } from "zod";
import { WAKE_DEPENDENTS } from "../../../../shared/engine/dependents/send-notice.ts";
import { Engine } from "../../../../shared/engine/engine.ts";
import { NO_WARM_UPS } from "../../../../shared/engine/warming/warmer.ts";
import { Admission } from "../../../../shared/model/admission/revise.ts";
import { keyOf } from "../../../../shared/model/object.ts";
import { MINUTE, SECOND } from "../../../../shared/runtime/clock.ts";
import { jsonLog } from "../../../../shared/runtime/log.ts";
import { Cipher } from "../../../../shared/store/cipher.ts";
import { Store } from "../../../../shared/store/store.ts";
import { SuspensionStore } from "../../../../shared/store/suspension.ts";
import { MemoryBus } from "../../../support/memory-bus.ts";
import { MemoryTable } from "../../../support/memory-table.ts";
import { VirtualClock } from "../../../support/virtual-clock.ts";
import { World } from "../../../support/world.ts";

export const widget = (name: string, spec: object = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: { name, namespace: "default" },
  spec,
});

const { settings } = new World();

type Interceptor = (call: { name: string; args: unknown[] }, proceed: () => unknown) => unknown;

/** The engine alone, with a kind whose one phase does nothing. Its timer ticks when it is told to. */
export class Fleet {
  readonly clock = new VirtualClock();
  readonly tables = { objects: new MemoryTable(), index: new MemoryTable() };
  readonly bus = new MemoryBus(this.clock, ({ queue, body }) => {
    this.busOperations.push(this.clock.now(), this.clock.now());
    return queue === WAKE_DEPENDENTS ? this.engine.deliverNotice(body) : this.engine.takeStep(body);
  });
  /** Each run of the phase. */
  runs: { name: string; at: number }[] = [];
  /** The time of each send, receipt and settlement. */
  busOperations: number[] = [];
  readonly errors: unknown[] = [];
  readonly warnings: string[] = [];
  /** When each of these widgets next polls. */
  readonly polls = new Map<string, number>();
  readonly store;
  /** Sees each call to the table of objects. */
  intercept: Interceptor = (_, proceed) => proceed();
  readonly engine;
  private readonly admission;

  constructor() {
    const { clock } = this;
    const { timing } = settings;
    const kinds = [this.kind()];
    const calls = ["get", "page", "put", "commit", "delete"].map((name) => [
      name,
      async (...args) => this.intercept({ name, args }, () => this.tables.objects[name](...args)),
    ]);
    const tables = { ...this.tables, objects: Object.fromEntries(calls) };
    const store = new Store(tables, new Cipher(Buffer.alloc(32)), () => false, undefined, clock);
    this.store = store;
    const bus = {
      send: (...args) => (this.busOperations.push(clock.now()), this.bus.send(...args)),
    };
    const log = jsonLog({
      info() {},
      warn: (line) => void this.warnings.push(line),
      error: (line) => void this.errors.push(line),
    });
    const environment = { kinds, store, bus, warmer: NO_WARM_UPS, clock, timing, log };
    this.engine = new Engine(environment, new SuspensionStore(tables.index, clock, timing.call));
    this.admission = new Admission(kinds, clock);
  }

  /** Idle widgets that all watch the widget `shared`, with the index built. */
  static async of(size: number) {
    const fleet = new Fleet();
    await fleet.apply(widget("shared"));
    await fleet.pass(0);
    for (let n = 0; n < size; n += 1) await fleet.apply(widget(`w${n}`, { watches: "shared" }));
    await fleet.pass(0);
    await fleet.tick();
    return fleet.forget();
  }

  async apply(manifest: ReturnType<typeof widget>) {
    const live = await this.engine.get(keyOf(manifest));
    const edited = { ...manifest, metadata: live?.metadata ?? manifest.metadata };
    await this.engine.save(this.admission.revise(edited, live).next);
  }

  /** Time passes, and no timer ticks. */
  async pass(duration: number) {
    const end = this.clock.now() + duration;
    await setImmediate();
    while ((this.clock.nextAt ?? Infinity) <= end) {
      this.clock.advance(this.clock.nextAt! - this.clock.now());
      await setImmediate();
    }
    this.clock.advance(end - this.clock.now());
  }

  /** Ticks, each followed by a minute. Fails if one takes longer than that. */
  async tick(times = 1) {
    for (let n = 0; n < times; n += 1) {
      const tick = this.engine.sweep();
      await this.pass(MINUTE);
      await Promise.race([tick, setImmediate().then(() => Promise.reject(new Error("too long")))]);
    }
  }

  forget() {
    this.runs = [];
    this.busOperations = [];
    return this;
  }

  get scanned() {
    return this.tables.objects.scanned + this.tables.index.scanned;
  }

  /** The names of the widgets that have run. */
  get ran() {
    return new Set(this.runs.map(({ name }) => name));
  }

  /** In any one second, wherever it begins. */
  get peakBusOperations() {
    const times = this.busOperations;
    let first = 0;
    return times.reduce((peak, time, last) => {
      while (times[first]! <= time - SECOND) first += 1;
      return Math.max(peak, last - first + 1);
    }, 0);
  }

  private kind() {
    const run = async ({ object, checkpoint }) => {
      checkpoint.pollAt = this.polls.get(object.metadata.name);
      this.polls.delete(object.metadata.name);
      this.runs.push({ name: object.metadata.name, at: this.clock.now() });
      return { outcome: "Succeeded" };
    };
    const spec = z.strictObject({ size: z.int().optional(), watches: z.string().optional() });
    return {
      group: "example.com",
      versions: ["v1"],
      kind: "Widget",
      plural: "widgets",
      namespaced: true,
      schema: z.strictObject({ spec }),
      references: ({ spec: { watches } }) =>
        watches ? [{ target: keyOf(widget(watches)), watches: true }] : [],
      job: {
        newCheckpoint: () => ({}),
        reconcile: {
          name: "widget",
          phases: [{ name: "look", dueAt: ({ pollAt }) => pollAt, run }],
          refresh() {},
          report: ({ object }) => ({ object, outcome: "Succeeded" }),
        },
      },
    };
  }
}
