import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";

interface Call {
  ca: string;
  method?: string;
  headers?: OutgoingHttpHeaders;
  body?: string | Buffer;
  /** Sends the body so far and never ends the request. */
  unfinished?: boolean;
}

export async function call(url: string, { body, unfinished, ...options }: Call) {
  const outgoing = request(url, { ...options, agent: false });
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      outgoing.on("response", resolve).on("error", reject);
      if (unfinished) outgoing.write(body);
      else outgoing.end(body);
    });
    const json = JSON.parse((await text(response)) || "null");
    return { status: response.statusCode, headers: response.headers, json };
  } finally {
    outgoing.destroy();
  }
}
