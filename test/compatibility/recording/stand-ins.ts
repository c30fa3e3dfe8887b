import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";
import {
  PROMETHEUS_HOST,
  scriptedPrometheus,
} from "../../shared/jobs/rollout/analysis/prometheus.ts";
import { route } from "../../shared/jobs/rollout/scenes.ts";
import { Workload } from "../../shared/jobs/rollout/workload.ts";
import { KUBE_HOST, kubeconfigFor } from "../../support/kubeconfig.ts";
import { REPLICAS } from "../fixture.ts";

/** The tests' workload cluster and Prometheus, on loopback and the real clock. */
export async function startStandIns() {
  const world = { clock: systemClock, hosts: new Map() };
  const workload = new Workload(world, REPLICAS);
  workload.startUp = 0;
  for (const name of ["stable", "canary"]) {
    workload.put("services", { metadata: { name }, spec: { selector: { app: "shop" } } });
  }
  workload.put("routes", route());
  scriptedPrometheus(world);

  const answerAs =
    (host: string): RequestListener =>
    async (request, response) => {
      const url = new URL(request.url!, `https://${host}`);
      const sent = { method: request.method, url, body: await text(request) };
      const { status, body } = await world.hosts.get(host)(sent);
      response.writeHead(status, { "content-type": "application/json" }).end(body);
    };
  const { ca, cert, key } = await createCertificates();
  const kube = createTlsServer({ cert, key }, answerAs(KUBE_HOST));
  const prometheus = createServer(answerAs(PROMETHEUS_HOST));
  const hosts = { kube: await listen(kube), prometheus: await listen(prometheus) };
  const cluster = { server: `https://${hosts.kube}`, "certificate-authority-data": btoa(ca) };
  return { workload, hosts, kubeconfig: kubeconfigFor(cluster) };
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
