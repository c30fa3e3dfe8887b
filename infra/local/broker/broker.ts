import { randomBytes } from "node:crypto";
import { createServer, type Socket } from "node:net";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { listenOnLoopback, LOOPBACK } from "../loopback.ts";
import { KEY_NAME } from "./claims.ts";
import { serveConnection } from "./connection.ts";
import { Journal } from "./journal.ts";
import { jsonSubmission } from "./message.ts";
import { Namespace } from "./namespace.ts";
import type { DeliveryGate, QueueCounts } from "./queue.ts";

export interface BrokerOptions {
  /** 0 picks a free one. */
  port: number;
  /** Where messages and sequence numbers outlive the process. */
  stateFile?: string;
  /** Queues to have from the start. Any other is made on first use. */
  queues?: readonly string[];
  /** Refuses any other queue instead, as Service Bus does. */
  strict?: boolean;
  /** In milliseconds. This and the next default to Service Bus's own values. */
  lockDuration?: number;
  maxDeliveryCount?: number;
  /** The connection string's key. Random unless given. */
  key?: string;
  gate?: DeliveryGate | undefined;
}

export interface Broker {
  port: number;
  connectionString: string;
  /** Sends a JSON body from this process. */
  enqueue(queue: string, body: unknown): void;
  /** By queue name, in lower case. */
  counts(): Record<string, QueueCounts>;
  /** Drops every message: waiting, locked, scheduled and dead-lettered. */
  loseMessages(): void;
  close(): Promise<void>;
}

/** Starts a stand-in for Service Bus queues that the real SDK can talk to. */
export async function startBroker({
  port,
  stateFile,
  queues = [],
  strict = false,
  lockDuration = MINUTE,
  maxDeliveryCount = 10,
  key = randomBytes(32).toString("base64"),
  gate,
}: BrokerOptions): Promise<Broker> {
  const rules = { lockDuration, maxDeliveryCount, gate };
  const namespace = new Namespace(new Journal(stateFile), rules, strict ? queues : undefined);
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
    serveConnection(socket, namespace, key);
  });

  async function close(): Promise<void> {
    // Closed first, so that deliveries which the shutdown interrupts do not count as failures.
    namespace.close();
    for (const socket of sockets) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  }

  try {
    for (const name of queues) namespace.queue(name);
    const boundPort = await listenOnLoopback(server, port);
    return {
      port: boundPort,
      connectionString: [
        `Endpoint=sb://${LOOPBACK}:${boundPort}`,
        `SharedAccessKeyName=${KEY_NAME}`,
        `SharedAccessKey=${key}`,
        "UseDevelopmentEmulator=true",
      ].join(";"),
      enqueue: (queue, body) => void namespace.queue(queue).send([jsonSubmission(body)]),
      counts: () => namespace.counts(),
      loseMessages: () => namespace.loseMessages(),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
