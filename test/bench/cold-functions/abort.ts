import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { listenOnLoopback, LOOPBACK } from "../../../infra/local/loopback.ts";
import type { Outbound } from "../../../shared/kube/outbound.ts";
import { systemClock } from "../../../shared/runtime/clock.ts";
import { rollout, route, template } from "../../shared/jobs/rollout/scenes.ts";
import { Workload } from "../../shared/jobs/rollout/workload.ts";
import { pathOf } from "../../support/api-client.ts";
import { KUBE_HOST, kubeconfigFor, workloadCluster } from "../../support/kubeconfig.ts";
import { poll, type BenchStack } from "../stack.ts";
import type { Scenario } from "./row.ts";

/** From sending an abort to a paused canary, through a cold API, to the Route's having no canary. */
export const abort: Scenario = {
  settings: {},
  setUp: (stack, use) =>
    withWorkload(async (workload, kubeconfig) => {
      const manifest = await pauseAtCanary(stack, kubeconfig);
      if (workload.shares()["v2"] !== 20) throw new Error("the canary has no traffic to lose");
      return use({
        async begin() {
          const began = Date.now();
          const { status, body } = await stack.api.request("POST", `${pathOf(manifest)}/abort`);
          if (status !== 202) throw new Error(`the abort was refused: ${body.message}`);
          return began;
        },
        endedAt: async () => (workload.shares()["v1"] === 100 ? Date.now() : undefined),
        lookEvery: 20,
      });
    }),
};

async function pauseAtCanary({ api }: BenchStack, kubeconfig: string) {
  const manifest = rollout();
  const reaches = (phase: string) =>
    poll(async () => (await api.get(manifest)).status?.phase === phase, 500);
  await api.apply(...workloadCluster(kubeconfig), manifest);
  await reaches("Healthy");
  await api.patch(manifest, { spec: { template: template("v2") } });
  await reaches("Paused");
  return manifest;
}

/** The tests' workload cluster, in real time and on a loopback port. */
async function withWorkload<T>(work: (workload: Workload, kubeconfig: string) => Promise<T>) {
  const hosts = new Map<string, Outbound>();
  const workload = new Workload({ hosts, clock: systemClock }, rollout().spec.replicas);
  workload.startUp = 0;
  for (const name of ["stable", "canary"]) {
    workload.put("services", { metadata: { name }, spec: { selector: { app: "shop" } } });
  }
  workload.put("routes", route());

  const { ca, key, cert } = await createCertificates();
  const server = createServer({ key, cert }, (request, response) => {
    const { method = "GET", url = "" } = request;
    const fields = { method, url: new URL(url, origin), headers: {}, tls: {} };
    text(request)
      .then((body) =>
        hosts.get(KUBE_HOST)!({ ...fields, body, signal: new AbortController().signal }),
      )
      .then(({ status, body }) => response.writeHead(status).end(body))
      .catch(() => response.destroy());
  });
  const origin = `https://${LOOPBACK}:${await listenOnLoopback(server, 0)}`;
  try {
    return await work(
      workload,
      kubeconfigFor({ server: origin, "certificate-authority-data": btoa(ca) }),
    );
  } finally {
    server.close().closeAllConnections();
  }
}
