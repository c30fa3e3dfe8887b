import { messageOf } from "../../../shared/runtime/log.ts";
import { type ColdStarts, HTTP } from "./cold-starts.ts";
import { startFrontEnd } from "./front-end.ts";
import type { HttpCall, HttpReply } from "./protocol.ts";
import { statusReply } from "./status-reply.ts";
import { startTimer } from "./timers.ts";
import { WorkerPool } from "./worker-pool.ts";
import { WorkerDiedError, type WorkerSpec } from "./worker-process.ts";

const SAFE_METHODS = new Set(["GET", "HEAD"]);
const SAFE_ATTEMPTS = 3;

export interface HostOptions {
  port: number;
  tls: { key: string; cert: string };
  log: (source: string, line: string) => void;
  /** Without it, every function is always warm. */
  coldStarts?: ColdStarts | undefined;
}

export interface Host {
  url: string;
  /** The API for the stack's own parts, whose requests neither wait for it nor keep it warm. */
  internalUrl: string;
  /** Resolves once every worker has loaded the app, or rejects with a worker's own message. */
  startWorkers(count: number, spec: WorkerSpec): Promise<void>;
  workerPids(): number[];
  /** Resolves when a worker cannot be restarted. */
  failed: Promise<Error>;
  stop(): Promise<void>;
}

/** A stand-in for the Azure Functions host. It takes its port at once, and workers later. */
export async function startHost({ port, tls, log, coldStarts }: HostOptions): Promise<Host> {
  const pool = new WorkerPool(log);
  const whenWarm = <T>(name: string, perform: () => Promise<T>): Promise<T> =>
    coldStarts ? coldStarts.call(name, perform) : perform();
  const frontEnd = await startFrontEnd(port, tls, (call) =>
    whenWarm(HTTP, () => forward(pool, call)).catch((error: unknown) =>
      statusReply(503, messageOf(error)),
    ),
  );
  const internal = coldStarts && (await startFrontEnd(0, tls, (call) => forward(pool, call)));
  const timerStops: (() => void)[] = [];

  /** One schedule serves all the workers, so each occurrence runs on one of them. */
  async function fire(name: string): Promise<void> {
    try {
      await whenWarm(name, () => pool.perform({ type: "timer", name }));
    } catch (error) {
      log("host", `timer ${name} did not finish: ${messageOf(error)}`);
    }
  }

  return {
    url: frontEnd.url,
    internalUrl: (internal ?? frontEnd).url,
    async startWorkers(count, spec) {
      const triggers = await pool.start(count, spec);
      coldStarts?.start(triggers);
      for (const timer of triggers.timers) {
        timerStops.push(startTimer(timer, () => fire(timer.name)));
      }
    },
    workerPids: () => pool.pids(),
    failed: pool.failed,
    async stop() {
      for (const stop of timerStops) stop();
      coldStarts?.stop();
      await pool.stop();
      await internal?.close();
      await frontEnd.close();
    },
  };
}

async function forward(pool: WorkerPool, call: HttpCall, attempt = 1): Promise<HttpReply> {
  try {
    return (await pool.perform({ type: "http", call })) ?? statusReply(500, "there was no reply");
  } catch (error) {
    if (!(error instanceof WorkerDiedError)) return statusReply(503, messageOf(error));
    if (SAFE_METHODS.has(call.method) && attempt < SAFE_ATTEMPTS) {
      return forward(pool, call, attempt + 1);
    }
    return statusReply(503, "the worker stopped during the request, which may have taken effect");
  }
}
