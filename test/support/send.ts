import type { IncomingMessage } from "node:http";
import { request } from "node:https";
import { text } from "node:stream/consumers";

/** Node's fetch cannot be told to trust one more authority. */
export async function send(sent: Request, ca: string) {
  const body = await sent.text();
  const options = { method: sent.method, headers: Object.fromEntries(sent.headers), ca };
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    request(sent.url, { ...options, agent: false }, resolve)
      .on("error", reject)
      .end(body);
  });
  return new Response((await text(reply)) || null, { status: reply.statusCode });
}
