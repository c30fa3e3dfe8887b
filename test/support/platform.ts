import pLimit, { type LimitFunction } from "p-limit";
import { Instances } from "../../infra/local/host/instances.ts";
import { SECOND, type Clock } from "../../shared/runtime/clock.ts";
import type { Effect, Interceptor, Worker } from "./worker.ts";

export const HTTP = "http";
export const TIMER = "timer";
/** What a call takes on Azure, in milliseconds. */
export const AZURE_LATENCY = { arm: 300, table: 10, send: 20 };

export interface PlatformOptions {
  /** How long a cold function takes to start, in milliseconds. Default: 0. */
  coldStart?: number;
  /** Whether `http`, as `world.user` calls it, goes cold too. */
  coldHttp?: boolean;
  coldTimer?: boolean;
  /** The functions that are never cold. A queue's function has the queue's name. */
  alwaysReady?: string[];
  /** Of one call, in milliseconds: half on the way there and half on the way back. */
  latency?: { arm?: number; table?: number; send?: number; outbound?: number };
  /** For each queue's function. The other messages wait their turn. Default: no limit. */
  maxConcurrentCalls?: number;
}

export interface Call {
  name: string;
  arrivedAt: number;
  startedAt: number;
  endedAt: number;
}

type Job<T> = (app: Worker["app"]) => Promise<T>;

/** Flex Consumption on the virtual clock. Each function has its own process, new at a cold start. */
export class Platform {
  /** By function. */
  readonly coldStarts = new Map<string, number>();
  /** Slipway's sends and peeks, and each message's receive and settle, by second since the epoch. */
  readonly busOperations = new Map<number, number>();
  /** The calls that have ended. */
  readonly calls: Call[] = [];
  private readonly instances: Instances;
  private readonly workers = new Map<string, Worker>();
  private readonly limits = new Map<string, LimitFunction>();
  private readonly inProgress = new Map<string, number>();

  constructor(
    private readonly clock: Clock,
    private readonly options: PlatformOptions,
    private readonly newWorker: (around: Interceptor) => Worker,
  ) {
    const { coldStart = 0, coldHttp, coldTimer, alwaysReady = [] } = options;
    this.instances = new Instances({
      coldStart,
      alwaysReady: [...alwaysReady, ...(coldHttp ? [] : [HTTP]), ...(coldTimer ? [] : [TIMER])],
    });
  }

  get busy() {
    return [...this.inProgress.values()].some((count) => count > 0);
  }

  /** The most bus operations in any one second. */
  get peakBusOperations() {
    return [...this.busOperations.values()].reduce((a, b) => Math.max(a, b), 0);
  }

  /** Forgets the counts so far, such as those of a test's setting up. */
  resetCounts() {
    this.coldStarts.clear();
    this.busOperations.clear();
    this.calls.length = 0;
  }

  receive<T>(queue: string, job: Job<T>) {
    const limit = this.limits.get(queue) ?? pLimit(this.options.maxConcurrentCalls ?? Infinity);
    this.limits.set(queue, limit);
    return this.invoke(queue, job, (run) =>
      limit(() => {
        this.countBusOperation();
        return run().finally(() => this.countBusOperation());
      }),
    );
  }

  request<T>(job: Job<T>) {
    return this.invoke(HTTP, job);
  }

  /** An occurrence that would overlap the one before is skipped. */
  async tick(job: Job<unknown>) {
    if (!this.inProgress.get(TIMER)) await this.invoke(TIMER, job);
  }

  /** Makes a function cold, however recent its last call. False if it is busy, or cold already. */
  reclaim(name: string) {
    return this.instances.reclaim(name);
  }

  /** Kills every process. The functions stay warm, and the calls that were waiting go on waiting. */
  crash() {
    for (const worker of this.workers.values()) worker.kill();
    this.workers.clear();
  }

  /** Counts a call out of a process, and takes no time. */
  readonly count: Interceptor = (effect, proceed) => {
    if (effect.target === "bus") this.countBusOperation();
    return proceed();
  };

  private readonly delay: Interceptor = async (effect, proceed) => {
    const latency = this.latencyOf(effect);
    const there = Math.ceil(latency / 2);
    await this.sleep(there);
    return this.count(effect, proceed).finally(() => this.sleep(latency - there));
  };

  private async invoke<T>(name: string, job: Job<T>, inTurn = (run: () => Promise<T>) => run()) {
    const arrivedAt = this.clock.now();
    let startedAt = arrivedAt;
    const { wait, cold } = this.instances.begin(name, arrivedAt);
    add(this.inProgress, name, 1);
    if (cold) {
      add(this.coldStarts, name, 1);
      this.workers.get(name)?.kill();
      this.workers.delete(name);
    }
    try {
      await this.sleep(wait);
      return await inTurn(() => {
        startedAt = this.clock.now();
        return this.workerOf(name).run(job);
      });
    } finally {
      add(this.inProgress, name, -1);
      this.instances.end(name, this.clock.now());
      this.calls.push({ name, arrivedAt, startedAt, endedAt: this.clock.now() });
    }
  }

  private workerOf(name: string) {
    const worker = this.workers.get(name) ?? this.newWorker(this.delay);
    this.workers.set(name, worker);
    return worker;
  }

  private latencyOf({ target }: Effect) {
    return this.options.latency?.[target === "bus" ? "send" : target] ?? 0;
  }

  private countBusOperation() {
    add(this.busOperations, Math.floor(this.clock.now() / SECOND), 1);
  }

  private async sleep(duration: number) {
    if (duration > 0) await new Promise<void>((resolve) => this.clock.after(duration, resolve));
  }
}

function add<K>(counts: Map<K, number>, key: K, amount: number) {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}
