import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { KubeCluster } from "../kube-cluster.ts";
import { versionOf, type Pod } from "./objects.ts";

/**
 * Stands in for the kubelet in one namespace. Each pod is an HTTP server that answers with its
 * image's tag. Every pod passes its readiness probe, and the end of the tag says what it does next:
 * `-500`, `-hangs`, `-stalls` (hangs on every other request) or `-refuses`.
 */
export class Kubelet {
  /** Each pod's port, by its uid. */
  private readonly running = new Map<string, number>();
  private readonly pods = new Worker(new URL("pods.mjs", import.meta.url), { execArgv: [] });

  constructor(
    private readonly cluster: KubeCluster,
    private readonly namespace: string,
  ) {}

  portOf(pod: Pod) {
    return this.running.get(pod.metadata.uid);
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

  async stop() {
    await this.pods.terminate();
  }

  private async start(pod: Pod) {
    const { uid } = pod.metadata;
    this.pods.postMessage({ action: "start", uid, version: versionOf(pod.spec) }, []);
    const [port] = await once(this.pods, "message");
    this.running.set(uid, port);
  }

  private async reportReady(path: string) {
    const ready = { type: "Ready", status: "True", lastTransitionTime: new Date().toISOString() };
    const status = { phase: "Running", conditions: [ready] };
    await this.cluster.request("PATCH", path, { status }).catch((error: Error) => {
      const isDeleted = error.message.startsWith(`PATCH ${path}: 404`);
      if (!isDeleted) throw error;
    });
  }

  private kill(uid: string) {
    this.pods.postMessage({ action: "kill", uid }, []);
    this.running.delete(uid);
  }
}
