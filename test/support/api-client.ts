import { applyPatch } from "../../shared/model/admission/three-way.ts";
import { parseWarnings } from "../../shared/api/warnings.ts";
import { kinds } from "../../shared/kinds.ts";
import { conditionsOf } from "../../shared/model/condition.ts";
import type { EventRecord, RunRecord } from "../../shared/model/history.ts";
import { findKind } from "../../shared/model/kind.ts";
import { groupOf, keyOf, type Manifest } from "../../shared/model/object.ts";
import type { Plan } from "../../shared/model/preview.ts";

/** Anything with an object's kind and name will do, such as the manifest that made it. */
type Named = Pick<Manifest, "apiVersion" | "kind" | "metadata">;

/** Slipway's HTTP API, in process or over the network. */
export class ApiClient {
  constructor(
    private readonly token: string,
    private readonly fetch: (request: Request) => Promise<Response>,
    private readonly origin = "https://slipway.test",
  ) {}

  /** The same API, to someone with another token. */
  as(token: string) {
    return new ApiClient(token, this.fetch, this.origin);
  }

  async request(method: string, path: string, body?: unknown, givenType?: string) {
    const type =
      givenType ?? (method === "PATCH" ? "application/merge-patch+json" : "application/json");
    const headers = { authorization: `Bearer ${this.token}`, "content-type": type };
    const init = { method, headers, body: body === undefined ? undefined : JSON.stringify(body) };
    const response = await this.fetch(new Request(this.origin + path, init));
    const warnings = parseWarnings(response.headers.get("warning") ?? "");
    return { status: response.status, body: JSON.parse(await response.text()), warnings };
  }

  /** For a request with headers of its own, or an answer that is not one JSON object. */
  send(
    path: string,
    init: { method?: string; body?: string; headers?: Record<string, string> } = {},
  ) {
    const headers = { authorization: `Bearer ${this.token}`, ...init.headers };
    return this.fetch(new Request(this.origin + path, { ...init, headers }));
  }

  /** For a request with no body, whose answer need not be JSON. */
  async statusOf(method: string, path: string) {
    const headers: Record<string, string> = this.token
      ? { authorization: `Bearer ${this.token}` }
      : {};
    return (await this.fetch(new Request(this.origin + path, { method, headers }))).status;
  }

  /** A list as kubectl asks for it. */
  async table(path: string) {
    const accept = "application/json;as=Table;v=v1;g=meta.k8s.io";
    const headers = { authorization: `Bearer ${this.token}`, accept };
    return JSON.parse(
      await (await this.fetch(new Request(this.origin + path, { headers }))).text(),
    );
  }

  /** As `slipway apply` does. */
  async apply(...manifests: Manifest[]) {
    for (const manifest of manifests) {
      const live = await this.get(manifest);
      const body = applyPatch(manifest, live, findKind(kinds, keyOf(manifest)));
      if (live) await this.patch(manifest, body);
      else await this.succeed("POST", collectionOf(manifest), body);
    }
  }

  /** As `kubectl apply --server-side` does. The reply may be a conflict. */
  applyAs(manager: string, manifest: Manifest, { force = false } = {}) {
    const path = `${pathOf(manifest)}?fieldManager=${manager}&force=${force}`;
    return this.request("PATCH", path, manifest, "application/apply-patch+yaml");
  }

  plan(...items: Manifest[]): Promise<Plan> {
    return this.succeed("POST", "/plan", { items });
  }

  async get(object: Named) {
    const { status, body } = await this.request("GET", pathOf(object));
    if (status !== 200 && status !== 404) throw new Error(body.message);
    return status === 200 ? body : undefined;
  }

  patch(object: Named, patch: unknown) {
    return this.succeed("PATCH", pathOf(object), patch);
  }

  annotate(object: Named, annotations: Record<string, string | null>) {
    return this.patch(object, { metadata: { annotations } });
  }

  delete(object: Named) {
    return this.succeed("DELETE", pathOf(object));
  }

  reconcile(object: Named) {
    return this.succeed("POST", `${pathOf(object)}/reconcile`);
  }

  /** Newest first. */
  async runs(object: Named): Promise<RunRecord[]> {
    return (await this.succeed("GET", `${pathOf(object)}/runs`)).items;
  }

  async events(object: Named): Promise<EventRecord[]> {
    return (await this.succeed("GET", `${pathOf(object)}/events`)).items;
  }

  async condition(object: Named, type = "Ready") {
    return conditionsOf((await this.get(object)) ?? {}).find((each) => each.type === type);
  }

  /** Ready at its current generation. */
  async isReady(object: Named) {
    const live = await this.get(object);
    const ready = conditionsOf(live ?? {}).find(({ type }) => type === "Ready");
    return ready?.status === "True" && ready.observedGeneration === live.metadata.generation;
  }

  private async succeed(method: string, path: string, sent?: unknown) {
    const { status, body } = await this.request(method, path, sent);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${body.message}`);
    return body;
  }
}

export function pathOf(object: Named) {
  return `${collectionOf(object)}/${object.metadata.name}`;
}

export function collectionOf({ apiVersion, kind, metadata }: Named) {
  const { plural, namespaced } =
    findKind(kinds, { group: groupOf(apiVersion), kind }) ??
    kinds.find((each) => each.kind === kind)!;
  const root = apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  return `${root}${namespaced ? `/namespaces/${metadata.namespace ?? "default"}` : ""}/${plural}`;
}
