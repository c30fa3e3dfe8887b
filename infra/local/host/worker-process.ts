import { SECOND } from "../../../shared/runtime/clock.ts";
import type { Environment } from "../../../shared/runtime/settings.ts";
import { type Child, type Exit, startChild } from "../child.ts";
import { builtFile } from "../package-files.ts";
import type { HttpReply, Task, Triggers, WorkerCommand, WorkerReport } from "./protocol.ts";

/**
 * Half of the deployed instance's 2 GB. Node goes by the machine's memory otherwise, and on a large
 * one lets garbage grow to four times what is in use.
 */
const HEAP_LIMIT = "--max-old-space-size=1024";

const STOP_WAIT = 2 * SECOND;

export interface FunctionApp {
  /** The bundle that registers the functions. */
  main: string;
  hostJson: string;
}

export interface WorkerSpec {
  app: FunctionApp;
  environment: Environment;
}

export class WorkerDiedError extends Error {
  override readonly name = "WorkerDiedError";
}

/** The host's handle on one worker, from its start to its exit. */
export class WorkerProcess {
  readonly exited: Promise<Exit>;
  readonly #child: Child<WorkerCommand>;
  readonly #pending = new Map<number, (outcome: HttpReply | WorkerDiedError | undefined) => void>();
  #nextId = 0;

  constructor(
    { app, environment }: WorkerSpec,
    onReady: (triggers: Triggers) => void,
    log: (line: string) => void,
  ) {
    this.#child = startChild<WorkerCommand, WorkerReport>(builtFile("local-worker.js"), {
      args: [app.main, app.hostJson],
      nodeFlags: [HEAP_LIMIT],
      environment,
      onOutput: log,
      onReport: (report) => {
        if (report.type === "ready") onReady(report.triggers);
        else this.#pending.get(report.id)?.(report.reply);
      },
    });
    this.exited = this.#child.exited.then((exit) => {
      for (const finish of this.#pending.values()) finish(new WorkerDiedError(exit.reason));
      return exit;
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  get load(): number {
    return this.#pending.size;
  }

  perform(task: Task): Promise<HttpReply | undefined> {
    const id = this.#nextId++;
    return new Promise((resolve, reject) => {
      this.#pending.set(id, (outcome) => {
        this.#pending.delete(id);
        if (outcome instanceof WorkerDiedError) reject(outcome);
        else resolve(outcome);
      });
      this.#child.send({ type: "task", id, task });
    });
  }

  async stop(): Promise<void> {
    await this.#child.stop(STOP_WAIT);
  }
}
