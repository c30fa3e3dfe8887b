import { lookup } from "node:dns";
import http, { type ClientRequest, type IncomingMessage } from "node:http";
import https from "node:https";
import { isIP, type LookupFunction } from "node:net";
import { messageOf } from "../runtime/log.ts";
import type { OutboundSettings } from "../runtime/outbound-settings.ts";
import { refusalOf } from "./address-guard.ts";
import { OutboundError } from "./outbound.ts";
import type { Outbound, OutboundReply, OutboundRequest } from "./outbound.ts";

export const MAX_REPLY_BYTES = 16 * 2 ** 20;

/** Well within the four minutes after which Azure's load balancers drop a quiet connection. */
const POOL = { keepAlive: true, timeout: 30_000 };

/** HTTP that checks the resolved address each socket connects to, which defeats DNS rebinding. */
export function guardedHttp(settings: OutboundSettings): Outbound {
  const options = { ...POOL, lookup: guardedLookup(settings) };
  const agents = { plain: new http.Agent(options), secure: new https.Agent(options) };

  const open = ({ method, url, headers, tls, signal }: OutboundRequest): ClientRequest => {
    // Node skips `lookup` for an IP address, so that is checked here.
    const host = url.hostname.replace(/^\[|]$/g, "");
    const refusal = isIP(host) ? refusalOf({ host, resolved: host }, settings) : undefined;
    if (refusal) throw new OutboundError("AddressRefused", refusal);
    const common = { method, headers, signal };
    if (url.protocol === "http:") return http.request(url, { ...common, agent: agents.plain });
    const { ca, cert, key, serverName: servername, insecure } = tls;
    const identity = { ca, cert, key, servername, rejectUnauthorized: !insecure };
    return https.request(url, { ...common, ...identity, agent: agents.secure });
  };

  const send: Outbound = async (request) => {
    let outgoing: ClientRequest | undefined;
    try {
      outgoing = open(request);
      return await exchange(outgoing, request);
    } catch (error) {
      request.signal.throwIfAborted();
      if (error instanceof OutboundError) throw error;
      // The server closed an idle connection just as it was taken up again.
      const { code } = error as NodeJS.ErrnoException;
      if (outgoing?.reusedSocket && code === "ECONNRESET") return send(request);
      const cause = messageOf(error) || code;
      throw new OutboundError("Unreachable", `cannot reach ${request.url.host}: ${cause}`);
    }
  };
  return send;
}

function guardedLookup(settings: OutboundSettings): LookupFunction {
  return (host, options, callback) =>
    lookup(host, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, "");
      const refusals = found.map(({ address }) => refusalOf({ host, resolved: address }, settings));
      const usable = found.filter((_, index) => refusals[index] === undefined);
      const [first] = usable;
      if (!first) return callback(new OutboundError("AddressRefused", refusals.join("; ")), "");
      return options.all ? callback(null, usable) : callback(null, first.address, first.family);
    });
}

async function exchange(
  outgoing: ClientRequest,
  { url, body }: OutboundRequest,
): Promise<OutboundReply> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on("response", resolve).on("error", reject).end(body);
  });
  const status = reply.statusCode ?? 0;
  if (status >= 300 && status < 400) {
    reply.destroy();
    throw new OutboundError("Redirected", `${url.host} redirects, and Slipway follows no redirect`);
  }

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of reply as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) {
      const message = `${url.host} answered with more than ${MAX_REPLY_BYTES / 2 ** 20} MiB`;
      throw new OutboundError("ReplyTooLarge", message);
    }
    chunks.push(chunk);
  }
  return { status, body: Buffer.concat(chunks).toString() };
}
