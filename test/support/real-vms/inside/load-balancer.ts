import { get } from "node:https";
import { connect, createServer, type Socket } from "node:net";
import { pipeline } from "node:stream";

const PROBE_INTERVAL = 2_000;
const PROBE_TIMEOUT = 10_000;

/**
 * Stands in for Azure's load balancers, on every public address at once. A connection goes to the
 * next of its address's backends that passes the API server's probe.
 */
export function serveLoadBalancers(port: number, backendsOf: (address: string) => string[]) {
  const probes = new Map<string, { time: number; isReady: Promise<boolean> }>();
  let turn = 0;

  function isReady(backend: string) {
    const last = probes.get(backend);
    if (last && Date.now() - last.time < PROBE_INTERVAL) return last.isReady;
    const next = { time: Date.now(), isReady: probe(backend, port) };
    probes.set(backend, next);
    return next.isReady;
  }

  async function forward(client: Socket) {
    const backends = backendsOf(client.localAddress ?? "");
    const start = turn++ % Math.max(backends.length, 1);
    for (const backend of [...backends.slice(start), ...backends.slice(0, start)]) {
      if (!(await isReady(backend))) continue;
      const server = connect({ host: backend, port, noDelay: true });
      pipeline(client, server, client, () => [client, server].map((each) => each.destroy()));
      return;
    }
    client.destroy();
  }

  createServer({ noDelay: true }, (client) => {
    client.on("error", () => {});
    void forward(client);
  }).listen(port, "0.0.0.0");
}

/** Like Azure's probe, it does not check the certificate. */
function probe(host: string, port: number) {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT);
  const options = { host, port, path: "/readyz", rejectUnauthorized: false, agent: false, signal };
  return new Promise<boolean>((resolve) => {
    const request = get(options, (reply) => resolve(reply.resume().statusCode === 200));
    request.on("error", () => resolve(false));
  });
}
