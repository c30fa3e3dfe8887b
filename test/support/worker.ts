import { createHttpHeaders, type HttpClient } from "@azure/core-rest-pipeline";
import type { ArmSimulator } from "../../infra/local/arm/simulator.ts";
import { createApi, type Api } from "../../shared/api/api.ts";
import { ArmError } from "../../shared/azure/client/arm-error.ts";
import { createApp, type App } from "../../shared/app.ts";
import type { Bus } from "../../shared/bus/bus.ts";
import { isWarmUp } from "../../shared/bus/messages.ts";
import type { Queues } from "../../shared/bus/queues.ts";
import type { Outbound } from "../../shared/kube/outbound.ts";
import type { Clock } from "../../shared/runtime/clock.ts";
import type { Log } from "../../shared/runtime/log.ts";
import type { Settings } from "../../shared/runtime/settings.ts";
import { DUE_PARTITION } from "../../shared/store/due-index.ts";
import type { Tables } from "../../shared/store/store.ts";
import type { Table, Write } from "../../shared/store/table.ts";

/** One call out of the process. A test may change `request` before it proceeds. */
export interface Effect {
  target: "table" | "bus" | "arm" | "outbound";
  writes: boolean;
  /** Such as `put run`, `send vnet` or `PUT /subscriptions/…`. */
  label: string;
  /** Of the table rows that it writes. */
  partition?: string;
  request?: { headers: Record<string, string> };
}

const WARM_UPS = "warm-ups";

/** Whether it sends a warm-up, or reads or writes the row that they are shared by. */
export const isWarming = ({ label }: Effect) => label.endsWith(` ${WARM_UPS}`);

export type Interceptor = (effect: Effect, proceed: () => Promise<unknown>) => Promise<unknown>;

export interface Surroundings {
  refusedClients?: ReadonlySet<string>;
  settings: Settings;
  clock: Clock;
  tables: Tables;
  bus: Bus & Queues;
  azure: ArmSimulator;
  outbound: Outbound;
  log: Log;
  intercept: Interceptor;
}

/** A due entry's key is new on each attempt, so a test that crashes once for each label would never end. */
function rowNames(partition: string, writes: Write[]) {
  const rows = writes.map(({ row }) => row);
  if (partition !== DUE_PARTITION) return rows;
  return [...new Set(rows.map((row) => row.split("!")[0]!))].sort();
}

export class WorkerDied extends Error {}

const FOREVER = new Promise<never>(() => {});

/** The real app as one process would hold it. Once killed, none of its code runs again. */
export class Worker {
  readonly app: App & { api: Api };
  private alive = true;
  private readonly jobs = new Set<(error: Error) => void>();

  constructor(private readonly world: Surroundings) {
    const { settings, clock, tables, bus, azure, log } = world;
    const app = createApp(settings, {
      log,
      clock: {
        now: () => clock.now(),
        after: (delay, callback) => clock.after(delay, () => this.alive && callback()),
      },
      tables: { objects: this.table(tables.objects), index: this.table(tables.index) },
      bus: {
        send: (queue, body, sending) => {
          const label = isWarmUp(body) ? `send ${WARM_UPS}` : `send ${queue}`;
          const send = () => bus.send(queue, body, sending);
          return this.call({ target: "bus", writes: true, label }, send);
        },
      },
      queues: {
        peek: (queue, options) =>
          this.call({ target: "bus", writes: false, label: `peek ${queue}` }, () =>
            bus.peek(queue, options),
          ),
        trySending: (queue) =>
          this.call({ target: "bus", writes: false, label: `try ${queue}` }, () =>
            bus.trySending(queue),
          ),
      },
      outbound: (request) => {
        const { method, url } = request;
        const effect = { writes: method !== "GET", label: `${method} ${url.pathname}` };
        return this.call({ target: "outbound", ...effect }, () => world.outbound(request));
      },
      credentialFor: ({ clientId }) => ({
        async getToken(scopes) {
          if (world.refusedClients?.has(clientId)) {
            const message = `could not sign in as ${clientId}: invalid_client`;
            throw new ArmError({ code: "SignInFailed", message, severe: true });
          }
          const audience = String(scopes).replace("/.default", "");
          const isArm = audience.startsWith("https://");
          const token = azure.issueToken(clientId, isArm ? undefined : audience);
          return { token, expiresOnTimestamp: Infinity };
        },
      }),
      httpClient: this.httpClient(),
    });
    this.app = { ...app, api: createApi(app.apiOptions) };
  }

  /** Rejects with WorkerDied if the worker is killed first. */
  run<T>(job: (app: Worker["app"]) => Promise<T>) {
    return new Promise<T>((resolve, reject) => {
      this.jobs.add(reject);
      void job(this.app)
        .then(resolve, reject)
        .finally(() => this.jobs.delete(reject));
    });
  }

  get busy() {
    return this.jobs.size > 0;
  }

  kill() {
    this.alive = false;
    for (const reject of this.jobs) reject(new WorkerDied());
  }

  private async call<T>(effect: Effect, perform: () => Promise<T>): Promise<T> {
    if (!this.alive) return FOREVER;
    const outcome = this.world.intercept(effect, () => (this.alive ? perform() : FOREVER));
    await outcome.catch(() => {});
    return this.alive ? (outcome as Promise<T>) : FOREVER;
  }

  private table(table: Table): Table {
    const call = <T>(
      writes: boolean,
      label: string,
      perform: () => Promise<T>,
      partition?: string,
    ) => this.call({ target: "table", writes, label, partition }, perform);
    return {
      get: (partition, row) => call(false, `get ${row}`, () => table.get(partition, row)),
      page: (query) => call(false, `page ${JSON.stringify(query)}`, () => table.page(query)),
      put: (partition, write) =>
        call(true, `put ${write.row}`, () => table.put(partition, write), partition),
      commit: (partition, writes) =>
        call(
          true,
          `commit ${rowNames(partition, writes).join()}`,
          () => table.commit(partition, writes),
          partition,
        ),
      delete: (partition, row, etag) =>
        call(true, `delete ${row}`, () => table.delete(partition, row, etag), partition),
    };
  }

  private httpClient(): HttpClient {
    return {
      sendRequest: async (sent) => {
        const { method, url, abortSignal } = sent;
        const request = { method, url, headers: sent.headers.toJSON(), body: sent.body as string };
        const label = `${method} ${new URL(url).pathname}`;
        const { status, headers, body } = await this.call(
          { target: "arm", writes: method !== "GET", label, request },
          () => this.world.azure.handle(request, abortSignal as AbortSignal),
        );
        return { request: sent, status, headers: createHttpHeaders(headers), bodyAsText: body };
      },
    };
  }
}
