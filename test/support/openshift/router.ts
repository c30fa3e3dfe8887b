import { writeFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { freePorts, Program } from "../programs.ts";
import { backendsOf, canaryWeightOf, type Pod, type Route, type Service } from "./objects.ts";

const MAX_WEIGHT = 256;

export interface Endpoint {
  pod: Pod;
  port: number;
}

interface Server {
  port: number;
  weight: number;
}

/**
 * A real HAProxy, with a port for each Route. What stands in for OpenShift's router is the sync. It
 * goes through the runtime API, because a reload would reset the counters.
 */
export class Router {
  metricsPort = 0;
  private readonly ports = new Map<string, number>();
  private readonly canaryWeights = new Map<string, number>();
  /** By `BACKEND/SERVER`. */
  private readonly servers = new Map<string, Server>();
  private haproxy?: Program;

  constructor(
    private readonly namespace: string,
    private readonly folder: string,
  ) {}

  async start(routes: Route[]) {
    const [metricsPort, ...ports] = await freePorts(routes.length + 1);
    this.metricsPort = metricsPort!;
    routes.forEach(({ metadata }, index) => this.ports.set(metadata.name, ports[index]!));
    await writeFile(join(this.folder, "haproxy.cfg"), this.configuration(routes));
    this.haproxy = new Program("haproxy", ["-db", "-f", "haproxy.cfg"], this.folder);
    await this.haproxy.until(() => this.command("show info"));
  }

  async stop() {
    await this.haproxy?.stop();
  }

  urlOf(route: string) {
    return `http://127.0.0.1:${this.ports.get(route)}/`;
  }

  /** What HAProxy has been told, which lags behind the Route. */
  canaryWeight(route: string) {
    return this.canaryWeights.get(route);
  }

  async sync(routes: Route[], services: Service[], endpoints: Endpoint[]) {
    const wanted = new Map(routes.flatMap((route) => this.serversOf(route, services, endpoints)));
    // The heaviest first, so that a backend is never left with no server in between.
    for (const [name, server] of [...wanted].toSorted(([, a], [, b]) => b.weight - a.weight)) {
      await this.put(name, server);
    }
    for (const name of this.servers.keys()) if (!wanted.has(name)) await this.remove(name);
    for (const route of routes) this.canaryWeights.set(route.metadata.name, canaryWeightOf(route));
  }

  /** As OpenShift does: a Service's weight is shared among its pods, and scaled up to 256. */
  private serversOf(route: Route, services: Service[], endpoints: Endpoint[]) {
    const shares = backendsOf(route).flatMap(({ name, weight }) => {
      const service = services.find(({ metadata }) => metadata.name === name);
      const selected = endpoints.filter(({ pod }) => service && selects(service, pod));
      return selected.map((each) => ({ ...each, service: name, share: weight / selected.length }));
    });
    const largest = Math.max(...shares.map(({ share }) => share));
    return shares.map(({ pod, port, service, share }): [string, Server] => [
      `${this.backendName(route)}/pod:${pod.metadata.name}:${service}:http:127.0.0.1:${port}`,
      { port, weight: share && Math.max(1, Math.floor((MAX_WEIGHT * share) / largest)) },
    ]);
  }

  private async put(name: string, server: Server) {
    const known = this.servers.get(name);
    if (known?.weight === server.weight) return;
    if (!known) await this.order(`add server ${name} 127.0.0.1:${server.port}`, "New server");
    await this.order(`set server ${name} weight ${server.weight}`);
    await this.order(`enable server ${name}`);
    this.servers.set(name, server);
  }

  /** HAProxy keeps a server that still has requests, so the next sync tries again. */
  private async remove(name: string) {
    await this.order(`disable server ${name}`);
    this.servers.get(name)!.weight = Number.NaN;
    const answer = await this.command(`del server ${name}`);
    if (answer.startsWith("Server deleted")) this.servers.delete(name);
  }

  private async order(command: string, expected = "") {
    const answer = await this.command(command);
    const isDone = expected ? answer.startsWith(expected) : answer === "";
    if (!isDone) throw new Error(`HAProxy refused "${command}": ${answer}`);
  }

  private async command(command: string) {
    const socket = connect(join(this.folder, "admin.sock"));
    socket.write(`${command}\n`);
    return (await text(socket)).trim();
  }

  private backendName({ metadata }: Route) {
    return `be_http:${this.namespace}:${metadata.name}`;
  }

  private configuration(routes: Route[]) {
    const sections = routes.map(
      (route) => `
frontend ${route.metadata.name}
  bind 127.0.0.1:${this.ports.get(route.metadata.name)}
  default_backend ${this.backendName(route)}
backend ${this.backendName(route)}
  balance roundrobin
  timeout server ${route.metadata.annotations?.["haproxy.router.openshift.io/timeout"] ?? "30s"}
`,
    );
    return `
global
  maxconn 400
  nbthread 1
  stats socket unix@admin.sock level admin
defaults
  mode http
  option http-server-close
  # A second try would hide a request that went to a pod which was gone.
  retries 0
  timeout connect 5s
  timeout client 30s
frontend metrics
  bind 127.0.0.1:${this.metricsPort}
  http-request use-service prometheus-exporter
${sections.join("")}`;
  }
}

function selects({ spec }: Service, { metadata }: Pod) {
  return Object.entries(spec.selector).every(([key, value]) => metadata.labels?.[key] === value);
}
