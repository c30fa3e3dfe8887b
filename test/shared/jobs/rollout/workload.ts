import { parseLabelSelector } from "../../../../shared/api/selectors/labels.ts";
import type { OutboundRequest } from "../../../../shared/kube/outbound.ts";
import { meets } from "../../../../shared/model/label-selector.ts";
import { mergePatch } from "../../../../shared/model/json/merge-patch.ts";
import type { Clock } from "../../../../shared/runtime/clock.ts";
import { KUBE_HOST } from "../../../support/kubeconfig.ts";
import type { World } from "../../../support/world.ts";

export const HASH = "rollouts-pod-template-hash";

/** Whatever JSON the cluster holds. */
type Json = ReturnType<typeof JSON.parse>;

export interface Write {
  method: string;
  plural: string;
  name: string;
  body: Json;
}

/**
 * A workload cluster on the virtual clock: ReplicaSets whose pods take time to start, Services and
 * Routes. It judges each of Slipway's writes, and keeps what it finds in `violations`.
 */
export class Workload {
  readonly objects: Record<string, Map<string, Json>> = {
    replicasets: new Map(),
    services: new Map(),
    routes: new Map(),
  };
  readonly writes: Write[] = [];
  readonly violations: string[] = [];
  /** After each write: the percentage that the first Route sends to each image. */
  readonly traffic: Record<string, number>[] = [];
  /** After each write: all pods, and those that are available. */
  readonly totals: { pods: number; available: number }[] = [];
  /** By image: the most pods that get ready. */
  readonly readyLimit: Record<string, number> = {};
  startUp = 3000;
  /** Answers a write with this status instead. */
  refuse: (write: Write) => number | undefined = () => undefined;
  /** As a mutating webhook. */
  mutate: (object: Json) => Json = (object) => object;
  private readonly readyAt = new Map<string, number[]>();
  /** The images whose ReplicaSet Slipway has left with fewer pods than the Rollout asks for. */
  private readonly scaledDown = new Set<string>();
  private version = 0;

  /** `replicas` is what the Rollout asks for, by which weights are judged. */
  constructor(
    private readonly world: Pick<World, "hosts"> & { clock: Clock },
    public replicas: number,
  ) {
    world.hosts.set(KUBE_HOST, async (request) => {
      const [status, body] = this.answer(request);
      return { status, body: JSON.stringify(body) };
    });
  }

  /** As someone else would. */
  put(plural: string, object: Json) {
    const { name, uid = `uid-${name}` } = object.metadata;
    const metadata = { ...object.metadata, uid, resourceVersion: String((this.version += 1)) };
    this.objects[plural]!.set(name, { ...object, metadata });
    if (plural === "replicasets") {
      const kept = (this.readyAt.get(name) ?? []).slice(0, object.spec.replicas);
      const started = Array.from({ length: object.spec.replicas - kept.length }, () => {
        return this.world.clock.now() + this.startUp;
      });
      this.readyAt.set(name, [...kept, ...started]);
    }
    return this.get(plural, name);
  }

  edit(plural: string, name: string, patch: Json) {
    return this.put(plural, mergePatch(this.get(plural, name), patch));
  }

  get(plural: string, name: string): Json {
    const object = this.objects[plural]!.get(name);
    if (!object || plural !== "replicasets") return object;
    const started = this.readyAt.get(name)!.filter((at) => at <= this.world.clock.now()).length;
    const ready = Math.min(started, this.readyLimit[imageOf(object)] ?? Infinity);
    const { replicas } = object.spec;
    return { ...object, status: { replicas, readyReplicas: ready, availableReplicas: ready } };
  }

  get sets(): Json[] {
    return [...this.objects.replicasets!.keys()].map((name) => this.get("replicasets", name));
  }

  setOf(image: string): Json {
    return this.sets.find((set) => imageOf(set) === image);
  }

  /** By image, for those that have any. */
  get pods(): Record<string, number> {
    const running = this.sets.filter((set) => set.spec.replicas > 0);
    return Object.fromEntries(running.map((set) => [imageOf(set), set.spec.replicas]));
  }

  /** Of the main backend and the alternate one. */
  weights(name = "shop"): number[] {
    const { to, alternateBackends = [] } = this.get("routes", name).spec;
    return [to, ...alternateBackends].map(({ weight = 100 }) => weight);
  }

  /** The percentage of a Route's traffic for each image that a pinned Service selects. */
  shares(name = "shop"): Record<string, number> {
    const { to, alternateBackends = [] } = this.get("routes", name)?.spec ?? {};
    const backends = to ? [to, ...alternateBackends] : [];
    const total = backends.reduce((sum, { weight = 100 }) => sum + weight, 0);
    const shares: Record<string, number> = {};
    for (const { name: service, weight = 100 } of backends) {
      const hash = this.get("services", service)?.spec.selector[HASH];
      const set = this.sets.find(({ metadata }) => hash && metadata.labels[HASH] === hash);
      if (set && weight)
        shares[imageOf(set)] = (shares[imageOf(set)] ?? 0) + (100 * weight) / total;
    }
    return shares;
  }

  private answer({ method, url, body: text }: OutboundRequest): [number, Json] {
    if (url.pathname === "/version") return [200, { gitVersion: "v1.34.3" }];
    const [plural = "", given] = url.pathname.split("/namespaces/default/")[1]!.split("/");
    if (method === "GET" && !given) return [200, { items: this.list(url) }];
    const body = text && JSON.parse(text);
    const name = given ?? body.metadata.name;
    const live = this.get(plural, name);
    if (method === "GET") return live ? [200, live] : failure(404);

    const write = { method, plural, name, body };
    const { resourceVersion } = body.preconditions ?? body.metadata;
    const refusal = this.refuse(write);
    if (refusal) return failure(refusal);
    if (live?.metadata.resourceVersion !== resourceVersion) return failure(live ? 409 : 404);
    if (url.searchParams.has("dryRun")) return [201, withDefaults(body)];
    if (method === "DELETE") {
      this.writes.push(write);
      this.objects[plural]!.delete(name);
      return [200, {}];
    }
    const next = method === "POST" ? withDefaults(body) : mergePatch(live, body);
    return [200, this.judged(write, () => this.put(plural, this.mutate(next)))];
  }

  private list({ searchParams }: URL) {
    const terms = parseLabelSelector(searchParams.get("labelSelector")!);
    return this.sets.filter(({ metadata }) => terms.every((term) => meets(term, metadata.labels)));
  }

  /** Stable takes traffic back with some pods unready, if one is ready and it is not scaled down. */
  private mayTakeBack(route: string, image: string, needed: number) {
    const { metadata, spec, status } = this.setOf(image);
    const service = this.get("services", this.get("routes", route).spec.to.name);
    const isStable = service?.spec.selector[HASH] === metadata.labels[HASH];
    const isLargeEnough = !this.scaledDown.has(image) || spec.replicas >= needed;
    return isStable && status.availableReplicas > 0 && isLargeEnough;
  }

  private judged(write: Write, perform: () => Json): Json {
    const routes = [...this.objects.routes!.keys()];
    const before = { shares: routes.map((route) => this.shares(route)), pods: this.pods };
    const result = perform();
    for (const set of this.sets) {
      const { replicas } = set.spec;
      if (replicas >= this.replicas) this.scaledDown.delete(imageOf(set));
      else if (replicas < (before.pods[imageOf(set)] ?? 0)) this.scaledDown.add(imageOf(set));
    }
    for (const [index, route] of routes.entries()) {
      for (const [image, share] of Object.entries(this.shares(route))) {
        const { spec, status } = this.setOf(image);
        const needed = Math.ceil((this.replicas * share) / 100);
        const what = `${write.method} ${write.name} left ${image} with ${share}%`;
        const hasRisen = share > (before.shares[index]![image] ?? 0);
        if (
          hasRisen &&
          status.availableReplicas < needed &&
          !this.mayTakeBack(route, image, needed)
        ) {
          this.violations.push(`${what} on ${status.availableReplicas} ready pods`);
        }
        if (spec.replicas < (before.pods[image] ?? 0) && spec.replicas < needed) {
          this.violations.push(`${what} on ${spec.replicas} pods`);
        }
      }
    }
    this.writes.push(write);
    this.traffic.push(this.shares());
    this.totals.push({
      pods: this.sets.reduce((sum, { spec }) => sum + spec.replicas, 0),
      available: this.sets.reduce((sum, { status }) => sum + status.availableReplicas, 0),
    });
    return result;
  }
}

function imageOf(set: Json): string {
  return set.spec.template.spec.containers[0].image;
}

export function withDefaults(set: Json): Json {
  return mergePatch(set, { spec: { template: { spec: { restartPolicy: "Always" } } } });
}

function failure(code: number): [number, Json] {
  const reasons: Record<number, string> = { 403: "Forbidden", 409: "Conflict", 422: "Invalid" };
  return [code, { kind: "Status", reason: reasons[code], message: `refused with ${code}` }];
}
