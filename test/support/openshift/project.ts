import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Manifest } from "../../../shared/model/object.ts";
import type { KubeCluster } from "../kube-cluster.ts";
import { Kubelet } from "./kubelet.ts";
import { Loop } from "./loop.ts";
import { METRICS_API, Monitoring } from "./monitoring.ts";
import { canaryWeightOf, readManifests, versionOf } from "./objects.ts";
import type { Pod, ReplicaSet, Route, Service } from "./objects.ts";
import { Router } from "./router.ts";
import { Traffic } from "./traffic.ts";

export const ACCESS = "examples/workload-cluster/rollout-access.yaml";
export const APP = "examples/workload-cluster/rollout-app.yaml";

const PATIENCE = 150_000;
const KUBELET_INTERVAL = 250;
/** OpenShift's router lags behind the API too, by up to 5 s. */
const ROUTER_INTERVAL = 1000;

/** Starts the cluster with what OpenShift adds to it: Routes, and the Role for reading metrics. */
export async function startOpenShift(cluster: KubeCluster) {
  await cluster.start({ controllers: true });
  const route = { group: "route.openshift.io", version: "v1", kind: "Route", plural: "routes" };
  await cluster.defineKind("routes.crd.yaml", route);
  const { namespace, group, resource, subresource, name } = METRICS_API;
  await cluster.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
  const rule = { apiGroups: [group], resources: [`${resource}/${subresource}`] };
  await cluster.create(namespace, {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "Role",
    metadata: { name: "cluster-monitoring-metrics-api" },
    rules: [{ ...rule, resourceNames: [name], verbs: ["get", "create"] }],
  });
}

/** A namespace whose pods run. It has its own router and Prometheus, so that tests can overlap. */
export class Project {
  readonly folder;
  readonly router;
  readonly monitoring;
  private readonly kubelet;
  private readonly loops: Loop[] = [];
  private readonly traffic: Traffic[] = [];
  private isStopped = false;
  private renewedAt = 0;

  constructor(
    readonly cluster: KubeCluster,
    readonly namespace: string,
  ) {
    this.folder = join(cluster.dataDir, namespace);
    this.router = new Router(namespace, this.folder);
    this.monitoring = new Monitoring(cluster, this.folder);
    this.kubelet = new Kubelet(cluster, namespace);
  }

  /** With the example's Services and Route, unless others are given. Stop it even if this fails. */
  async start(app?: Manifest[]) {
    const { cluster, namespace } = this;
    await mkdir(this.folder);
    if (namespace !== "default") {
      await cluster.request("POST", "/api/v1/namespaces", { metadata: { name: namespace } });
    }
    await cluster.create(namespace, ...(await readManifests(ACCESS, namespace)));
    await cluster.create(namespace, ...(app ?? (await readManifests(APP))));
    await this.router.start(await this.routes());
    await this.monitoring.start(this.router.metricsPort);
    this.repeat(KUBELET_INTERVAL, () => this.kubelet.sync());
    this.repeat(ROUTER_INTERVAL, () => this.syncRouter());
  }

  async stop() {
    this.isStopped = true;
    for (const each of this.traffic) each.stop();
    await Promise.all(this.loops.map((loop) => loop.stop()));
    await Promise.all([this.kubelet.stop(), this.router.stop(), this.monitoring.stop()]);
  }

  repeat(interval: number, work: () => Promise<void>) {
    const loop = new Loop(interval, work);
    this.loops.push(loop);
    return loop;
  }

  /** Resolves with the first truthy answer. The limit is spent only when a test fails. */
  async until<T>(what: string, condition: () => T | Promise<T>, interval = 200) {
    const began = Date.now();
    while (!this.isStopped && Date.now() < Math.max(began, this.renewedAt) + PATIENCE) {
      for (const loop of this.loops) loop.check();
      const answer = await condition();
      if (answer) return answer;
      await delay(interval);
    }
    throw new Error(`Gave up waiting for ${what}.`);
  }

  /** For a test that holds Slipway up itself: the waits under way count from now. */
  renewPatience() {
    this.renewedAt = Date.now();
  }

  /** Starts once the Route answers. */
  async sendTraffic(route: string) {
    const url = this.router.urlOf(route);
    await this.until(`${route} to answer`, async () => (await fetch(url, { method: "HEAD" })).ok);
    const traffic = new Traffic(this.router, route);
    this.traffic.push(traffic);
    return traffic;
  }

  /** The answers to requests that have yet to be sent. */
  async sample(traffic: Traffic, size = 100) {
    const { count } = traffic;
    await this.until(`${size} requests`, () => traffic.count >= count + size);
    return traffic.answers(count);
  }

  /** What the Route says, which the router may not have seen yet. */
  async canaryWeight(route: string) {
    return canaryWeightOf((await this.routes()).find(({ metadata }) => metadata.name === route)!);
  }

  async podVersions() {
    return (await this.pods()).map(({ spec }) => versionOf(spec));
  }

  pods(): Promise<Pod[]> {
    return this.list("/api/v1", "pods");
  }

  services(): Promise<Service[]> {
    return this.list("/api/v1", "services");
  }

  replicaSets(): Promise<ReplicaSet[]> {
    return this.list("/apis/apps/v1", "replicasets");
  }

  routes(): Promise<Route[]> {
    return this.list("/apis/route.openshift.io/v1", "routes");
  }

  private async list(root: string, plural: string) {
    const path = `${root}/namespaces/${this.namespace}/${plural}`;
    return (await this.cluster.request("GET", path)).items;
  }

  private async syncRouter() {
    // In this order, a weight is never paired with a selector from before it was written.
    const routes = await this.routes();
    const services = await this.services();
    const endpoints = (await this.pods()).filter(isReady).flatMap((pod) => {
      const port = this.kubelet.portOf(pod);
      return port ? [{ pod, port }] : [];
    });
    await this.router.sync(routes, services, endpoints);
  }
}

function isReady({ status }: Pod) {
  return status.conditions?.some((each) => each.type === "Ready" && each.status === "True");
}
