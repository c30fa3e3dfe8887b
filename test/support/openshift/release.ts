import { join, resolve } from "node:path";
import { startStack, type Stack } from "../../../infra/local/stack.ts";
import type { RolloutStatus } from "../../../shared/jobs/rollout/status-schema.ts";
import { slipway } from "../../cli/slipway.ts";
import { ApiClient, pathOf } from "../api-client.ts";
import { send } from "../send.ts";
import type { Project } from "./project.ts";

export const ROUTE = "storefront";

const EXAMPLE = resolve("examples/rollout.yaml");

/** With a scrape each second, the example's minutes can be seconds. */
const QUICK_ANALYSIS = { ANALYSIS_WINDOW: "12s", ANALYSIS_INTERVAL: "1s", ANALYSIS_COUNT: "3" };

const base64 = (text: string) => Buffer.from(text).toString("base64");

/** One Rollout, as its owner sees it: on a local stack of its own, acting on a project. */
export class Release {
  stack!: Stack;
  api!: ApiClient;
  readonly rollout;

  constructor(
    readonly project: Project,
    name = "storefront",
  ) {
    const metadata = { name, namespace: project.namespace };
    this.rollout = { apiVersion: "argoproj.io/v1alpha1", kind: "Rollout", metadata };
  }

  async start(settings: Record<string, string> = {}) {
    const dataDir = join(this.project.folder, "slipway");
    const options = { port: 0, speed: 1, workers: 1, settings, dataDir };
    this.stack = await startStack({ ...options, arm: "simulator" });
    const { token, ca, api } = this.stack.endpoints;
    this.api = new ApiClient(token, (sent) => send(sent, ca), api);
  }

  async stop() {
    await this.stack?.stop();
  }

  /** The real command. Rejects if it fails. */
  async slipway(args: string[], env: Record<string, string> = {}) {
    const { folder } = this.project;
    const flags = ["--kubeconfig", this.stack.kubeconfigPath];
    const { code, stdout, stderr } = await slipway([...args, ...flags], { cwd: folder, env });
    if (code !== 0) throw new Error(`slipway ${args.join(" ")} failed:\n${stderr}${stdout}`);
    return stdout + stderr;
  }

  command(action: "status" | "promote" | "abort" | "retry") {
    const { name, namespace } = this.rollout.metadata;
    return this.slipway(["rollout", action, name, "-n", namespace]);
  }

  /** Applies examples/rollout.yaml, with only the rights that the example's Roles give. */
  async applyExample(version: string, variables: Record<string, string> = {}) {
    const { cluster, namespace, monitoring } = this.project;
    return this.slipway(["apply", "-f", EXAMPLE], {
      NAMESPACE: namespace,
      KUBECONFIG_BASE64: base64(await cluster.kubeconfigOf(namespace, "slipway")),
      METRICS_TOKEN: await cluster.tokenOf(namespace, "slipway-metrics"),
      METRICS_URL: monitoring.url,
      METRICS_CA_BASE64: base64(monitoring.ca),
      IMAGE: `storefront:${version}`,
      ...QUICK_ANALYSIS,
      ...variables,
    });
  }

  /** Leaves v1 serving steady traffic. Pods that are no longer needed go in 1 s, and not in 30. */
  async deployExample() {
    await this.applyExample("v1");
    await this.patchCanary({ scaleDownDelaySeconds: 1, abortScaleDownDelaySeconds: 1 });
    await this.untilPhase("Healthy");
    await this.project.monitoring.untilScraping();
    return this.project.sendTraffic(ROUTE);
  }

  patchCanary(canary: object) {
    return this.api.patch(this.rollout, { spec: { strategy: { canary } } });
  }

  async steer(action: "promote" | "abort" | "retry", sent: object = {}) {
    const path = `${pathOf(this.rollout)}/${action}`;
    const { status, body } = await this.api.request("POST", path, sent);
    if (status >= 300) throw new Error(`${action}: ${status} ${body.message}`);
  }

  /** Empty until it describes the current spec, and while no worker answers. */
  async status(): Promise<RolloutStatus> {
    const { body } = await this.api.request("GET", pathOf(this.rollout));
    const isCurrent = body.status?.observedGeneration === String(body.metadata?.generation);
    return isCurrent ? body.status : {};
  }

  async until(what: string, condition: (status: RolloutStatus) => unknown) {
    let last: RolloutStatus = {};
    await this.project
      .until(what, async () => condition((last = await this.status())), 500)
      .catch((cause) => {
        throw new Error(`No ${what}. The status is ${JSON.stringify(last, null, 2)}`, { cause });
      });
    return last;
  }

  untilPhase(wanted: RolloutStatus["phase"]) {
    return this.until(`phase ${wanted}`, ({ phase }) => phase === wanted);
  }

  /** Resolves once the release goes no further without a person. */
  untilDecided() {
    return this.until("decision", ({ phase }) => phase && phase !== "Progressing");
  }

  /** Resolves once the other versions' pods are gone, and the router is back on one Service. */
  async untilOnly(version: string, route = ROUTE) {
    const { project } = this;
    await project.until(`only ${version} to be left`, async () => {
      const isAlone = (await project.podVersions()).every((each) => each === version);
      return isAlone && project.router.canaryWeight(route) === 0;
    });
  }

  /** Milliseconds from sending the abort until the Route gives the canary nothing. */
  async timeAbort() {
    const started = performance.now();
    await this.steer("abort");
    const isBack = async () => (await this.project.canaryWeight(ROUTE)) === 0;
    await this.project.until("the abort to reach the Route", isBack, 20);
    return Math.round(performance.now() - started);
  }
}

export function lastEntry({ history = [] }: RolloutStatus, wanted: string) {
  return history.findLast(({ action }) => action === wanted);
}
