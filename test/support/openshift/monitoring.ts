import { EventEmitter, once } from "node:events";
import { writeFile } from "node:fs/promises";
import { request, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer, type Server } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stringify } from "yaml";
import { createCertificates } from "../../../infra/local/certificates.ts";
import type { KubeCluster } from "../kube-cluster.ts";
import { freePorts, Program } from "../programs.ts";

/** What OpenShift asks of whoever queries its Thanos Querier. */
export const METRICS_API = {
  namespace: "openshift-monitoring",
  group: "monitoring.coreos.com",
  resource: "prometheuses",
  subresource: "api",
  name: "k8s",
};

/** The series of a server that these tests care for, all among those that OpenShift exports. */
const KEPT = "(http_responses|connection_errors|response_errors)_total";

/** From HAProxy's labels to the router's, renamed where they clash with the scrape target's. */
const LABELS = [
  ["proxy", "be_\\w+:([^:]+):.+", "exported_namespace"],
  ["proxy", "be_\\w+:[^:]+:(.+)", "route"],
  ["server", "pod:([^:]+):.+", "exported_pod"],
  ["server", "pod:[^:]+:([^:]+):.+", "exported_service"],
  ["server", "pod:(?:[^:]*:){3}(.+)", "server"],
];

/** A real Prometheus, behind HTTPS and the API server's verdict on each bearer token. */
export class Monitoring extends EventEmitter<{ query: [] }> {
  url = "";
  ca = "";
  /** While set, a query that is admitted gets no answer. */
  hangs = false;
  /** How many callers are waiting for an answer that will not come. */
  hanging = 0;
  private port = 0;
  private prometheus?: Program;
  private gate?: Server;

  constructor(
    private readonly cluster: KubeCluster,
    private readonly folder: string,
  ) {
    super();
  }

  async start(routerPort: number) {
    this.port = (await freePorts(1))[0]!;
    await writeFile(join(this.folder, "prometheus.yaml"), stringify(configuration(routerPort)));
    const args = [
      "--config.file=prometheus.yaml",
      "--storage.tsdb.path=metrics",
      `--web.listen-address=127.0.0.1:${this.port}`,
    ];
    this.prometheus = new Program("prometheus", args, this.folder);

    const { ca, cert, key } = await createCertificates();
    this.gate = createServer({ cert, key }, (incoming, response) => {
      this.serve(incoming, response).catch(() => response.destroy());
    }).listen(0, "127.0.0.1");
    await once(this.gate, "listening");
    this.ca = ca;
    this.url = `https://127.0.0.1:${(this.gate.address() as AddressInfo).port}`;
  }

  /** Prometheus takes some seconds to make its first scrape. */
  async untilScraping() {
    await this.prometheus!.until(async () => {
      const reply = await fetch(`http://127.0.0.1:${this.port}/api/v1/query?query=up==1`);
      return JSON.parse(await reply.text()).data.result.length > 0;
    });
  }

  async stop() {
    this.gate?.close().closeAllConnections();
    await this.prometheus?.stop();
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse) {
    const refusal = await this.refusalOf(incoming);
    if (refusal) return void response.writeHead(refusal).end();
    this.emit("query");
    if (this.hangs) {
      this.hanging += 1;
      return void response.on("close", () => (this.hanging -= 1));
    }
    const { method, headers, url: path } = incoming;
    const onward = request({ host: "127.0.0.1", port: this.port, method, headers, path });
    const [[reply]] = await Promise.all([once(onward, "response"), pipeline(incoming, onward)]);
    await pipeline(reply, response.writeHead(reply.statusCode, reply.headers));
  }

  private async refusalOf({ headers, method }: IncomingMessage) {
    const token = /^Bearer (\S+)$/.exec(headers.authorization ?? "")?.[1];
    if (!token) return 401;
    const { authenticated, user } = await this.review("authentication", "token", { token });
    if (!authenticated) return 401;
    const { allowed } = await this.review("authorization", "subjectaccess", {
      user: user.username,
      groups: user.groups,
      resourceAttributes: { ...METRICS_API, verb: method === "POST" ? "create" : "get" },
    });
    return allowed ? undefined : 403;
  }

  private async review(group: string, subject: string, spec: object) {
    const path = `/apis/${group}.k8s.io/v1/${subject}reviews`;
    return (await this.cluster.request("POST", path, { spec })).status;
  }
}

function configuration(routerPort: number) {
  const labels = { namespace: "openshift-ingress", service: "router-internal-default" };
  const router = {
    job_name: "router-internal-default",
    static_configs: [{ targets: [`127.0.0.1:${routerPort}`], labels }],
    metric_relabel_configs: [
      { source_labels: ["__name__"], regex: `haproxy_(server|backend)_${KEPT}`, action: "keep" },
      ...LABELS.map(([from, regex, to]) => ({ source_labels: [from], regex, target_label: to })),
      { source_labels: ["proxy"], regex: "be_.+", action: "keep" },
      { regex: "proxy", action: "labeldrop" },
    ],
  };
  return { global: { scrape_interval: "1s" }, scrape_configs: [router] };
}
