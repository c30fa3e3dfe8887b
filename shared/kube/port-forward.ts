import type { ClientRequestArgs, IncomingMessage } from "node:http";
import { Duplex } from "node:stream";
import { WebSocket } from "ws";
import { textAt } from "../model/json/json-values.ts";
import { parseObject } from "../model/json/parse-object.ts";
import { excerpt } from "../runtime/text.ts";
import { OutboundError, type PortForward } from "./outbound.ts";

const PROTOCOL = "v4.channel.k8s.io";
/** Each frame begins with the number of its channel. */
const DATA = 0;
const ERRORS = 1;
/** Each channel begins with the number of the port, which is not part of the data. */
const PORT_BYTES = 2;
const MAX_FRAME_BYTES = 2 ** 20;
const MAX_QUOTED_LENGTH = 300;

/**
 * Opens a stream to a pod's port through the API server. `connection` says how the API server is
 * reached, which is where the address guard applies. The caller destroys the stream.
 */
export function openPortForward(
  { url, headers }: PortForward,
  connection: ClientRequestArgs,
  signal: AbortSignal,
): Promise<Duplex> {
  signal.throwIfAborted();
  const socket = new WebSocket(url, PROTOCOL, {
    ...connection,
    headers,
    followRedirects: false,
    perMessageDeflate: false,
    maxPayload: MAX_FRAME_BYTES,
  });
  const stream = streamOf(socket);
  const abort = (): void => void stream.destroy(new Error("the call was cut short"));
  signal.addEventListener("abort", abort, { once: true });
  stream.once("close", () => signal.removeEventListener("abort", abort));
  socket.once("unexpected-response", (_, reply) => {
    void refusalIn(reply).then((refusal) => stream.destroy(refusal));
  });
  return new Promise((resolve, reject) => {
    stream.on("error", reject);
    socket.once("open", () => resolve(stream));
  });
}

function streamOf(socket: WebSocket): Duplex {
  const stream = new Duplex({
    read: () => socket.resume(),
    write: (chunk: Buffer, _, done) => socket.send(Buffer.concat([Buffer.of(DATA), chunk]), done),
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  });
  const begun = new Set<number | undefined>();
  socket.on("message", (frame: Buffer) => {
    const [channel] = frame;
    const payload = frame.subarray(begun.has(channel) ? 1 : 1 + PORT_BYTES);
    begun.add(channel);
    if (payload.length === 0) return;
    if (channel === DATA && !stream.push(payload)) socket.pause();
    if (channel === ERRORS) stream.destroy(failure(payload.toString()));
  });
  socket.on("error", (error) => stream.destroy(error));
  socket.on("close", () => stream.push(null));
  return stream;
}

/** Quotes only a Kubernetes Status: a user can point Slipway at any server. */
async function refusalIn(reply: IncomingMessage): Promise<OutboundError> {
  let body = "";
  try {
    for await (const chunk of reply as AsyncIterable<Buffer>) {
      body += chunk.toString();
      if (body.length > MAX_FRAME_BYTES) break;
    }
  } catch {
    // The status code says enough without the body.
  }
  const status = parseObject(body);
  const detail = status?.["kind"] === "Status" ? textAt(status, "message") : undefined;
  return failure(`the API server answered with ${reply.statusCode}${detail ? `: ${detail}` : ""}`);
}

function failure(cause: string): OutboundError {
  return new OutboundError(
    "Unreachable",
    `the port-forward failed: ${excerpt(cause, MAX_QUOTED_LENGTH)}`,
  );
}
