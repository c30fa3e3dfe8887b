import { textOf } from "../../../../infra/local/clusters/api/http.ts";
import { serveApi } from "../../../../infra/local/clusters/api/router.ts";
import { Store } from "../../../../infra/local/clusters/api/store.ts";
import { runHelm } from "../../../../infra/local/clusters/cluster/helm.ts";
import { ensureNamespace } from "../../../../infra/local/clusters/cluster/seed.ts";
import { MACHINES_FINALIZER } from "../../../../shared/model/cluster-api/enrolment.ts";
import { pathOf } from "../../../support/api-client.ts";
import { kubeconfigFor } from "../../../support/kubeconfig.ts";
import { cluster } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";

export const ADDONS = "addons.cluster.x-k8s.io";
const JOBS = "/apis/batch/v1/namespaces/kube-system/jobs";
const PODS = "/api/v1/namespaces/kube-system/pods";

export function proxy(spec: object = {}, name = "greeter") {
  const chart = { repoURL: "https://charts.test", chartName: "greeter", version: "1.0.0" };
  return {
    apiVersion: `${ADDONS}/v1alpha1`,
    kind: "HelmChartProxy",
    metadata: { name, namespace: "default" },
    spec: { clusterSelector: { matchLabels: { tier: "test" } }, ...chart, ...spec },
  };
}

export function resourceSet(spec: object = {}, version = "v1beta1") {
  const resources = [{ kind: "ConfigMap", name: "manifests" }];
  return {
    apiVersion: `${ADDONS}/${version}`,
    kind: "ClusterResourceSet",
    metadata: { name: "extras", namespace: "default" },
    spec: { clusterSelector: { matchLabels: { tier: "test" } }, resources, ...spec },
  };
}

/**
 * A Cluster with an API server and no machines, which would cost seconds to make. No controller
 * runs in it: the test decides how each Job ends.
 */
export class BareCluster {
  readonly manifest;
  readonly controlPlane;
  /** Slipway's writes, such as `POST jobs`. */
  readonly writes: string[] = [];
  /** Answers in place of the API server, if it returns a reply. */
  intercept: (method: string, path: string) => { status: number; body: string } | undefined = () =>
    undefined;
  private readonly store;

  private constructor(
    readonly world: World,
    readonly name: string,
  ) {
    this.store = new Store({ revision: 0, objects: {} }, world.clock);
    for (const namespace of ["default", "kube-system"]) ensureNamespace(this.store, namespace);
    const type = { apiVersion: "controlplane.cluster.x-k8s.io/v1beta1", kind: "BareControlPlane" };
    const metadata = { name, namespace: "default" };
    this.controlPlane = {
      ...type,
      metadata: { ...metadata, finalizers: [MACHINES_FINALIZER] },
      spec: { version: "v1.33.4" },
    };
    const { apiVersion, kind } = cluster(name);
    const spec = { controlPlaneRef: { ...type, name } };
    this.manifest = { apiVersion, kind, metadata: { ...metadata, labels: { tier: "test" } }, spec };
    world.hosts.set(`${name}.test`, async ({ method, url, body }) => {
      const reply = this.intercept(method, url.pathname);
      if (reply) return reply;
      if (method !== "GET") this.writes.push(`${method} ${url.pathname}`);
      return this.serve(method, url.pathname + url.search, body as string);
    });
  }

  static async create({
    world = new World({ SLIPWAY_MACHINES: "true" }),
    name = "demo",
    isInitialized = true,
  } = {}) {
    const bare = new BareCluster(world, name);
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name: `${name}-kubeconfig`, namespace: "default" },
      stringData: { value: kubeconfigFor({ server: `https://${name}.test` }) },
    };
    await world.api.apply(kubeconfig, bare.controlPlane, bare.manifest);
    if (isInitialized) await bare.initialize();
    await world.settle();
    return bare;
  }

  async initialize() {
    const status = { initialized: true };
    await this.world.api.request("PATCH", `${pathOf(this.controlPlane)}/status`, { status });
  }

  /** Undefined if it is not found. */
  request(method: string, path: string, sent?: unknown) {
    const { status, body } = this.serve(method, path, JSON.stringify(sent));
    if (status >= 300 && status !== 404) throw new Error(body);
    return status === 404 ? undefined : JSON.parse(body);
  }

  jobs() {
    return this.request("GET", JOBS).items;
  }

  async nextJob() {
    await this.world.until(() => this.jobs().some((job) => !job.status?.conditions));
    const job = this.jobs().find((each) => !each.status?.conditions);
    const { data } = this.request(
      "GET",
      `/api/v1/namespaces/kube-system/secrets/${job.metadata.name}`,
    );
    const args: string[] = job.spec.template.spec.containers[0].args;
    return { ...job, args, file: (name: string) => atob(data[name]) };
  }

  setPod({ metadata: { name, uid }, spec }, status: object) {
    const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name, uid }];
    const metadata = { name, labels: spec.template.metadata.labels, ownerReferences };
    if (!this.request("GET", `${PODS}/${name}`))
      this.request("POST", PODS, { metadata, spec: spec.template.spec });
    this.request("PATCH", `${PODS}/${name}/status`, { status });
  }

  /** Runs the next Job's Helm, or fails it with `error`, and waits until Slipway has removed the Job. */
  async finishJob(error?: string) {
    const job = await this.nextJob();
    const message = error ?? this.helm(...job.args);
    const containerStatuses = [{ state: { terminated: { exitCode: message ? 1 : 0, message } } }];
    this.setPod(job, { phase: message ? "Failed" : "Succeeded", containerStatuses });
    const conditions = [{ type: message ? "Failed" : "Complete", status: "True" }];
    this.request("PATCH", `${JOBS}/${job.metadata.name}/status`, { status: { conditions } });
    await this.world.until(() =>
      this.jobs().every(({ metadata }) => metadata.uid !== job.metadata.uid),
    );
    return job;
  }

  helm(...args: string[]) {
    return runHelm(args, this.store);
  }

  /** Each revision, such as `greeter 1 deployed`. */
  history(): string[] {
    const { items } = this.request("GET", "/api/v1/secrets?labelSelector=owner%3Dhelm");
    return items.map(
      ({ metadata: { labels } }) => `${labels.name} ${labels.version} ${labels.status}`,
    );
  }

  /** What is left of Helm's Jobs. */
  leftovers(): string[] {
    const rights = "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings";
    return [JOBS, rights, "/api/v1/secrets", "/api/v1/serviceaccounts"].filter((path) =>
      this.request("GET", path).items.some(({ metadata }) =>
        metadata.name.startsWith("slipway-helm"),
      ),
    );
  }

  /** Waits until AddonsReady has this reason, and returns that condition. */
  async until(reason: string) {
    const read = () => this.world.api.condition(this.manifest, "AddonsReady");
    await this.world.until(async () => (await read())?.reason === reason);
    return (await read())!;
  }

  private serve(method: string, path: string, body: string | undefined) {
    const headers = {
      "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    };
    const server = { store: this.store, version: "v1.33.4", now: this.world.clock.now() };
    const user = { name: "admin", groups: ["system:masters"] };
    const reply = serveApi(server, { method, path, headers, body, user });
    return { status: reply.status, body: textOf(reply) };
  }
}

/** A cluster in which the proxy's chart is installed. */
export async function withRelease(spec: object = {}) {
  const bare = await BareCluster.create();
  await bare.world.api.apply(proxy(spec));
  await bare.finishJob();
  await bare.world.settle();
  return { bare, world: bare.world, api: bare.world.api };
}

export async function releasesIn(world: World) {
  const path = `/apis/${ADDONS}/v1alpha1/namespaces/default/helmreleaseproxies`;
  return (await world.api.request("GET", path)).body.items;
}
