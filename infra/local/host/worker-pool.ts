import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { SECOND } from "../../../shared/runtime/clock.ts";
import type { HttpReply, Task, Triggers } from "./protocol.ts";
import { WorkerProcess, type WorkerSpec } from "./worker-process.ts";

const WORKER_WAIT = 15 * SECOND;
const FIRST_BACKOFF = 100;
const LONGEST_BACKOFF = 2 * SECOND;
/** A worker that lived this long was not part of a crash loop. */
const HEALTHY_LIFETIME = 5 * SECOND;
const MAX_FAILED_STARTS = 3;

/** Keeps a number of workers alive, and hands each task to the least busy one. */
export class WorkerPool {
  /** Resolves when a worker cannot be started. */
  readonly failed: Promise<Error>;
  readonly #events = new EventEmitter().setMaxListeners(0);
  readonly #stopping = new AbortController();
  readonly #alive = new Set<WorkerProcess>();
  /** The worker that has waited longest for a task comes first. */
  readonly #ready = new Set<WorkerProcess>();
  #started = false;

  constructor(private readonly log: (source: string, line: string) => void) {
    this.failed = new Promise((resolve) => this.#events.once("failed", resolve));
  }

  /** Resolves, with the app's triggers, once every worker has loaded the app. */
  async start(count: number, spec: WorkerSpec): Promise<Triggers> {
    const loaded = Array.from({ length: count }, (_, index) => {
      return new Promise<Triggers>((resolve) => {
        this.#supervise(`worker-${index + 1}`, spec, resolve).catch((error: unknown) => {
          this.#events.emit("failed", error);
        });
      });
    });
    const outcome = await Promise.race([Promise.all(loaded), this.failed]);
    if (outcome instanceof Error) throw outcome;
    this.#started = true;
    return outcome[0] ?? { timers: [], queues: [] };
  }

  /** The workers that have loaded the app. */
  pids(): number[] {
    return [...this.#ready].flatMap(({ pid }) => pid ?? []).sort((a, b) => a - b);
  }

  async perform(task: Task): Promise<HttpReply | undefined> {
    const worker = this.#leastBusy() ?? (await this.#nextReady());
    this.#ready.delete(worker);
    this.#ready.add(worker);
    return worker.perform(task);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#ready.clear();
    await Promise.all([...this.#alive].map((worker) => worker.stop()));
  }

  #leastBusy(): WorkerProcess | undefined {
    return [...this.#ready].sort((a, b) => a.load - b.load)[0];
  }

  async #nextReady(): Promise<WorkerProcess> {
    try {
      const signal = AbortSignal.timeout(WORKER_WAIT);
      const [worker] = (await once(this.#events, "ready", { signal })) as [WorkerProcess];
      return worker;
    } catch (cause) {
      throw new Error("no worker is running", { cause });
    }
  }

  async #supervise(
    name: string,
    spec: WorkerSpec,
    onLoaded: (triggers: Triggers) => void,
  ): Promise<void> {
    const { signal } = this.#stopping;
    let backoff = FIRST_BACKOFF;
    let failedStarts = 0;
    while (!signal.aborted) {
      const startedAt = Date.now();
      const worker = this.#spawn(name, spec, onLoaded);
      const exit = await worker.exited;
      const hadLoaded = this.#ready.delete(worker);
      this.#alive.delete(worker);
      if (signal.aborted) return;

      // Being killed says nothing about the app, unless it has never been seen to load.
      if (hadLoaded) failedStarts = 0;
      else if (exit.signal === null || !this.#started) failedStarts++;
      if (failedStarts >= (this.#started ? MAX_FAILED_STARTS : 1)) {
        throw new Error(`${name} could not start: ${exit.reason}`);
      }

      if (hadLoaded && Date.now() - startedAt > HEALTHY_LIFETIME) backoff = FIRST_BACKOFF;
      this.log("host", `${name} stopped (${exit.reason}); restarting in ${backoff} ms`);
      await delay(backoff, undefined, { signal }).catch(() => {});
      backoff = Math.min(2 * backoff, LONGEST_BACKOFF);
    }
  }

  #spawn(name: string, spec: WorkerSpec, onLoaded: (triggers: Triggers) => void): WorkerProcess {
    const onReady = (triggers: Triggers): void => {
      if (this.#stopping.signal.aborted) return;
      this.#ready.add(worker);
      this.#events.emit("ready", worker);
      onLoaded(triggers);
    };
    const worker = new WorkerProcess(spec, onReady, (line) => this.log(name, line));
    this.#alive.add(worker);
    return worker;
  }
}
