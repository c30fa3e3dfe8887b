import type { IncomingMessage, ServerResponse } from "node:http";
import { createServer } from "node:https";
import { finished } from "node:stream";
import { MINUTE } from "../../../shared/runtime/clock.ts";
import { listenOnLoopback, LOOPBACK } from "../loopback.ts";
import type { HttpCall, HttpReply } from "./protocol.ts";
import { statusReply } from "./status-reply.ts";

const MAX_BODY_MIB = 4;
const MAX_BODY = MAX_BODY_MIB * 1024 * 1024;
/** Longer than clients keep idle connections, so that none is closed under a request. */
const KEEP_ALIVE = 5 * MINUTE;

export interface FrontEnd {
  url: string;
  close(): Promise<void>;
}

/** The API's one TLS port, which belongs to no worker and so outlives any of them. */
export async function startFrontEnd(
  port: number,
  tls: { key: string; cert: string },
  forward: (call: HttpCall) => Promise<HttpReply>,
): Promise<FrontEnd> {
  async function answer(request: IncomingMessage): Promise<HttpReply> {
    const { method = "GET", url: target = "" } = request;
    if (!target.startsWith("/")) return statusReply(400, "the request's target must be a path");
    const body = await readBody(request);
    if (!body) return statusReply(413, `the request's body is over ${MAX_BODY_MIB} MiB`);
    const headers = Object.entries(request.headers).map(([name, value]) => [name, String(value)]);
    // As Azure's host does, which passes a body on only if the request has a Content-Length.
    const passed = request.headers["content-length"] ? body : Buffer.alloc(0);
    return forward({
      method,
      url: url + target,
      headers: Object.fromEntries(headers),
      body: passed,
    });
  }

  const server = createServer({ ...tls, keepAliveTimeout: KEEP_ALIVE }, (request, response) => {
    answer(request)
      .then((reply) => send(reply, request, response))
      .catch(() => response.destroy());
  });
  // closeAllConnections() would miss a client that has not finished its handshake.
  const sockets = new Set<{ destroy(): void }>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  const url = `https://${LOOPBACK}:${await listenOnLoopback(server, port)}`;

  return {
    url,
    async close() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Resolves with nothing as soon as the body is known to be too large. The rest is discarded. */
function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] | undefined = [];
    let size = 0;
    const refuse = (): void => {
      chunks = undefined;
      resolve(undefined);
    };
    if (Number(request.headers["content-length"]) > MAX_BODY) refuse();
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_BODY) refuse();
      chunks?.push(chunk);
    });
    request.on("end", () => resolve(chunks && Buffer.concat(chunks)));
    request.on("error", reject);
  });
}

function send(reply: HttpReply, request: IncomingMessage, response: ServerResponse): void {
  const { status, headers, body } = reply;
  const length = status === 204 || status === 304 ? {} : { "content-length": body.length };
  response.writeHead(status, { ...headers, ...length });
  if (request.complete) {
    response.end(body);
    return;
  }
  // Ending may close the socket, and a client that is still sending would then miss the reply.
  response.write(body);
  finished(request.resume(), () => response.end());
}
