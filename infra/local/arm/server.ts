import { randomBytes } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { type Clock, systemClock } from "../../../shared/runtime/clock.ts";
import { gatewayError } from "./errors.ts";
import { type ArmResponse, retryAfter } from "./http.ts";
import { ArmSimulator } from "./simulator.ts";
import { FileJournal } from "./state/journal.ts";

export interface ArmServerOptions {
  /** Zero picks a free one. Operation URLs contain it, so restart on the same port. */
  port: number;
  tls: { key: string; cert: string };
  stateFile?: string;
  speed: number;
  /** Rounds Retry-After up, for clients that ignore the fractions that a higher speed gives. */
  wholeSeconds?: boolean;
  /** Milliseconds that each request takes: half on its way in, and half on its way out. */
  latency?: number;
  clock?: Clock;
}

export interface ArmServer {
  url: string;
  token: string;
  identityEndpoint: string;
  identityHeader: string;
  simulator: ArmSimulator;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const MAX_BODY_BYTES = 4 * 1024 * 1024;
// Longer than clients keep an idle connection, so that they never reuse one as it closes.
const KEEP_ALIVE_MILLISECONDS = 120_000;

export async function startArmServer(options: ArmServerOptions): Promise<ArmServer> {
  const { port, tls, stateFile, speed, wholeSeconds = false, clock = systemClock } = options;
  const server = createServer({ key: tls.key, cert: tls.cert });
  server.keepAliveTimeout = KEEP_ALIVE_MILLISECONDS;
  await once(server.listen(port, HOST), "listening");
  const url = `https://${HOST}:${(server.address() as AddressInfo).port}`;

  let simulator: ArmSimulator;
  try {
    const journal = stateFile === undefined ? undefined : new FileJournal(stateFile);
    const signingKey = randomBytes(32).toString("base64url");
    simulator = new ArmSimulator({ clock, origin: url, speed, journal, signingKey });
  } catch (error) {
    await stop(server);
    throw error;
  }
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  server.on("request", (request, response) => {
    // The simulator's own controls are no part of Azure.
    const oneWay = request.url?.startsWith("/_simulator/") ? 0 : (options.latency ?? 0) / 2;
    const travel = async (): Promise<void> => {
      if (oneWay > 0) await delay(oneWay, undefined, { signal: closing.signal });
    };
    serve(simulator, request, response, { wholeSeconds, travel }).catch(() => response.destroy());
  });

  return {
    url,
    token: simulator.issueToken("operator"),
    identityEndpoint: simulator.identityEndpoint,
    identityHeader: simulator.identityHeader,
    simulator,
    async close(): Promise<void> {
      closing.abort();
      await stop(server);
      simulator.close();
    },
  };
}

function stop(server: Server): Promise<void> {
  return new Promise((resolve) => {
    server.close(() => resolve());
    server.closeAllConnections();
  });
}

async function serve(
  simulator: ArmSimulator,
  request: IncomingMessage,
  response: ServerResponse,
  { wholeSeconds, travel }: { wholeSeconds: boolean; travel: () => Promise<void> },
): Promise<void> {
  const { status, headers, body } = await answer(simulator, request, travel).catch(
    (error: unknown) => gatewayError(500, "SimulatorError", String(error)).toResponse(),
  );
  await travel();
  // Not a number if it is absent, or a date.
  const wait = Number(headers["retry-after"]);
  const rounded = wholeSeconds && wait > 0 ? retryAfter(Math.ceil(wait)) : {};
  response.writeHead(status, { ...headers, ...rounded }).end(body);
}

async function answer(
  simulator: ArmSimulator,
  request: IncomingMessage,
  travel: () => Promise<void>,
): Promise<ArmResponse> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  // Once sent, a request takes effect even if its caller has gone.
  await travel();
  if (size > MAX_BODY_BYTES) {
    return gatewayError(413, "RequestEntityTooLarge", "The body is over 4 MiB.").toResponse();
  }
  const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
  return simulator.handle({
    method: request.method ?? "GET",
    url: request.url ?? "/",
    headers: Object.fromEntries(headers) as Record<string, string>,
    body: Buffer.concat(chunks).toString(),
  });
}
