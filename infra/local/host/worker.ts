// One instance of the function app. It listens to queues; the host sends HTTP and timer calls.
import { setTimeout as delay } from "node:timers/promises";
import { ServiceBusClient } from "@azure/service-bus";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { exitWithFailure, stopRequested, tellParent } from "../parent.ts";
import { type AppFunction, loadApp } from "./functions-core.ts";
import { type HostJson, readHostJson } from "./host-json.ts";
import { type HttpFunction, serveHttp } from "./http-trigger.ts";
import type { HttpReply, Task, Triggers, WorkerCommand, WorkerReport } from "./protocol.ts";
import { listenToQueue, type QueueListener } from "./queue-trigger.ts";
import { compileRoute } from "./route.ts";
import { triggerOf } from "./triggers.ts";

/** Work that takes longer is cut short, and repaired like any other crash. */
const DRAIN_WAIT = SECOND / 2;
const TIMER_INPUT = {
  json: JSON.stringify({ Schedule: { AdjustForDST: false }, IsPastDue: false }),
};

interface Listeners {
  http: HttpFunction[];
  queues: QueueListener[];
  triggers: Triggers;
}

async function runWorker(appPath: string, hostJsonPath: string): Promise<void> {
  const running = new Set<Promise<unknown>>();
  let queues: QueueListener[] = [];
  void stopRequested().then(async () => {
    const drained = Promise.all([...running, ...queues.map((queue) => queue.drain())]);
    await Promise.race([drained, delay(DRAIN_WAIT)]);
    process.exit(0);
  });

  const { functionTimeout, extensions } = readHostJson(hostJsonPath);
  const functions = (await loadApp(appPath)).map((loaded) => timeLimited(loaded, functionTimeout));
  const listeners = listen(functions, extensions);
  queues = listeners.queues;

  async function perform(task: Task): Promise<HttpReply | undefined> {
    if (task.type === "http") return serveHttp(listeners.http, task.call);
    // A timer's failure is in the log already, and its next occurrence is the retry.
    const timer = functions.find(({ name }) => name === task.name);
    await timer?.invoke(TIMER_INPUT).catch(() => {});
    return undefined;
  }

  process.on("message", (command: WorkerCommand | { type: "stop" }) => {
    if (command.type !== "task") return;
    const done = perform(command.task)
      .then((reply) => report({ type: "done", id: command.id, reply }))
      .finally(() => running.delete(done));
    running.add(done);
  });
  await report({ type: "ready", triggers: listeners.triggers });
}

function listen(functions: AppFunction[], { http, serviceBus }: HostJson["extensions"]): Listeners {
  const listeners: Listeners = { http: [], queues: [], triggers: { timers: [], queues: [] } };
  const clients = new Map<string, ServiceBusClient>();
  // Every binding is checked before the first message is taken.
  const triggered = functions.map((target) => ({
    target,
    trigger: triggerOf(target, process.env),
  }));

  for (const { target, trigger } of triggered) {
    if (trigger.type === "httpTrigger") {
      const route = compileRoute(`${http.routePrefix}/${trigger.route ?? target.name}`);
      listeners.http.push({ route, methods: trigger.methods, invoke: target.invoke });
    } else if (trigger.type === "serviceBusTrigger") {
      const client = clients.get(trigger.connection) ?? new ServiceBusClient(trigger.connection);
      clients.set(trigger.connection, client);
      listeners.queues.push(listenToQueue(client, trigger, target, serviceBus));
      listeners.triggers.queues.push({ name: target.name, queue: trigger.queueName });
    } else {
      const { schedule, runOnStartup } = trigger;
      listeners.triggers.timers.push({ name: target.name, schedule, runOnStartup });
    }
  }
  return listeners;
}

/** Nothing can cancel a function that hangs, so the worker is replaced, as it is on Azure. */
function timeLimited(target: AppFunction, limit: number): AppFunction {
  const giveUp = (): void => {
    void exitWithFailure(`function "${target.name}" outran functionTimeout (${limit / SECOND} s)`);
  };
  return {
    ...target,
    invoke(input, triggerMetadata) {
      const timer = setTimeout(giveUp, limit);
      return target.invoke(input, triggerMetadata).finally(() => clearTimeout(timer));
    },
  };
}

function report(message: WorkerReport): Promise<void> {
  return tellParent(message);
}

const [appPath = "", hostJsonPath = ""] = process.argv.slice(2);
await runWorker(appPath, hostJsonPath).catch(exitWithFailure);
