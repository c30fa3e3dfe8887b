import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { KubeCluster } from "../kube-cluster.ts";
import { versionOf, type Pod } from "./objects.ts";

/**
 * Stands in for the kubelet in one namespace. Each pod is an HTTP server that answers with its
 * image's tag. Every pod passes its readiness probe, and the end of the tag says what it does next:
 * `-500`, `-hangs`, `-stalls` (hangs on every other request) or `-refuses`.
 */
export class Kubelet {
  private readonly running = new Map<string, { server: Server; port: number }>();

  constructor(
    private readonly cluster: KubeCluster,
    private readonly namespace: string,
  ) {}

  portOf(pod: Pod) {
    return this.running.get(pod.metadata.uid)?.port;
  }

  async sync() {
    const path = `/api/v1/namespaces/${this.namespace}/pods`;
    const pods: Pod[] = (await this.cluster.request("GET", path)).items;
    for (const uid of this.running.keys()) {
      if (!pods.some(({ metadata }) => metadata.uid === uid)) this.kill(uid);
    }
    for (const pod of pods.filter(({ metadata }) => !this.running.has(metadata.uid))) {
      await this.start(pod);
      await this.reportReady(`${path}/${pod.metadata.name}/status`);
    }
  }

  stop() {
    for (const uid of this.running.keys()) this.kill(uid);
  }

  private async start(pod: Pod) {
    const version = versionOf(pod.spec);
    const server = createServer(application(version)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    if (version.endsWith("-refuses")) server.close();
    this.running.set(pod.metadata.uid, { server, port });
  }

  private async reportReady(path: string) {
    const ready = { type: "Ready", status: "True", lastTransitionTime: new Date().toISOString() };
    const status = { phase: "Running", conditions: [ready] };
    await this.cluster.request("PATCH", path, { status }).catch((error: Error) => {
      const isDeleted = error.message.startsWith(`PATCH ${path}: 404`);
      if (!isDeleted) throw error;
    });
  }

  /** With no grace, so that a pod which goes while it still has traffic costs requests. */
  private kill(uid: string) {
    this.running.get(uid)?.server.close().closeAllConnections();
    this.running.delete(uid);
  }
}

function application(version: string): RequestListener {
  let requests = 0;
  return (_request, response) => {
    requests += 1;
    if (version.endsWith("-hangs") || (version.endsWith("-stalls") && requests % 2 === 0)) return;
    response.writeHead(version.endsWith("-500") ? 500 : 200, { version }).end(`${version}\n`);
  };
}
