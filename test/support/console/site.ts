import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { buildConsole } from "../../../scripts/console-files.ts";
import { answerConsole } from "../../../shared/console/answer.ts";
import type { World } from "../world.ts";

export const TOKENS = {
  operator: "an-operator-of-everything",
  reader: "a-reader-of-everything",
  team: "an-operator-of-team-a-only",
};

/** The settings of a World that takes those tokens. */
export const SIGN_IN = {
  SLIPWAY_STATIC_TOKENS: JSON.stringify([
    { name: "on-call", token: TOKENS.operator, roles: ["operator"] },
    { name: "viewer", token: TOKENS.reader, roles: ["reader"] },
    { name: "team-a", token: TOKENS.team, roles: ["operator:team-a"] },
  ]),
};

const files = await buildConsole();

/** A World and the console on loopback, joined as the HTTP function joins them. */
export async function serveWorld(world: World) {
  const calls: { method: string; path: string; body: string; bytes: number }[] = [];
  const answer = async (incoming: IncomingMessage) => {
    const { method = "GET", url: path = "/" } = incoming;
    const body = await text(incoming);
    const headers = incoming.headers as Record<string, string>;
    const request = new Request(origin + path, { method, headers, body: body || undefined });
    const file = answerConsole(request, () => files);
    const response = file ?? (await world.api["fetch"](request));
    const content = Buffer.from(await response.arrayBuffer());
    if (!file) calls.push({ method, path, body, bytes: content.length });
    return { response, content };
  };
  const server = createServer((incoming, outgoing) => {
    answer(incoming).then(
      ({ response, content }) => {
        const date = new Date(world.clock.now()).toUTCString();
        outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), date });
        outgoing.end(content);
      },
      () => outgoing.destroy(),
    );
  });
  const listen = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  await listen(0);
  onTestFinished(stop);
  const { port } = server.address() as AddressInfo;
  const origin = `http://127.0.0.1:${port}`;
  return {
    url: `${origin}/console/`,
    link: (token = TOKENS.operator) => `${origin}/console/#token=${token}`,
    /** Those to the API. */
    calls,
    stop,
    resume: () => listen(port),
  };
}
