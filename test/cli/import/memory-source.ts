import { ApiError, type Transport } from "../../../cli/client/transport.ts";
import { mergePatch } from "../../../shared/model/json/merge-patch.ts";
import { groupOf, type StoredObject } from "../../../shared/model/object.ts";
import { pluralOf } from "../../../shared/model/provider-kinds.ts";
import { reactionsTo, type Held } from "./source-controllers.ts";

const PAGE_SIZE = 3;
const PATH =
  /^\/apis?\/(v1|[^/]+\/[^/]+)(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+))?(?:\/([^/]+))?$/;

/** A management cluster's API in memory: discovery, short pages, and conditional merge patches. */
export class MemorySource {
  objects: Held[] = [];
  private version = 1;

  constructor(objects: readonly StoredObject[]) {
    this.add(...objects);
    this.reconcile();
  }

  /** One that it has already is replaced. */
  add(...objects: readonly StoredObject[]) {
    const byUid = [...this.objects, ...structuredClone(objects)].map(
      (each) => [each.metadata.uid, each] as const,
    );
    this.objects = [...new Map(byUid).values()];
  }

  get(kind: string, name?: string): Held {
    return this.objects.find(
      (each) => each.kind === kind && each.metadata.name === (name ?? each.metadata.name),
    );
  }

  patch(object: Held, patch: Held): Held {
    const index = this.objects.findIndex(({ metadata }) => metadata.uid === object.metadata.uid);
    const next: Held = mergePatch(this.objects[index], patch);
    next.metadata = { ...next.metadata, resourceVersion: String((this.version += 1)) };
    // Kubernetes stores neither when it is empty.
    if (next.metadata.finalizers?.length === 0) delete next.metadata.finalizers;
    if (Object.keys(next.metadata.annotations ?? {}).length === 0) delete next.metadata.annotations;
    return (this.objects[index] = next);
  }

  /** Its controllers look at each object once. */
  reconcile() {
    for (const [object, patch] of reactionsTo(this.objects)) this.patch(object, patch);
  }

  /** All but what a write that is later undone leaves changed. */
  contents(): Held[] {
    return this.objects.map((each) => mergePatch(each, { metadata: { resourceVersion: null } }));
  }

  readonly send: Transport = async (method, url, sent) => {
    const body = this.answer(method, new URL(url, "https://source.test"), sent);
    return { body: structuredClone(body), warnings: [] };
  };

  private answer(method: string, { pathname, searchParams }: URL, sent: Held): unknown {
    if (pathname === "/apis") return { groups: this.groups() };
    const [, apiVersion, namespace, plural, name] = PATH.exec(pathname) ?? [];
    const served = this.objects.filter((each) => each.apiVersion === apiVersion);
    if (!plural) {
      const resource = (kind: string) => ({
        name: pluralOf(kind),
        kind,
        namespaced: true,
        verbs: ["list"],
      });
      return { resources: [...new Set(served.map(({ kind }) => kind))].map(resource) };
    }
    const listed = served.filter(
      ({ kind, metadata }) =>
        pluralOf(kind) === plural && metadata.namespace === (namespace ?? metadata.namespace),
    );
    if (!name && method === "GET") return pageOf(listed, searchParams);
    const object = listed.find(({ metadata }) => metadata.name === name);
    if (!object) throw new ApiError(404, `${plural} "${name}" not found`);
    if (method === "GET") return object;
    if (method !== "PATCH") throw new Error(`an import must not ${method} at the source`);
    if (sent.metadata.resourceVersion !== object.metadata.resourceVersion) {
      throw new ApiError(409, "the object has been modified");
    }
    return this.patch(object, sent);
  }

  private groups() {
    const apiVersions = [...new Set(this.objects.map(({ apiVersion }) => apiVersion as string))];
    return [...new Set(apiVersions.map(groupOf))].filter(Boolean).map((name) => ({
      name,
      versions: apiVersions
        .filter((each) => groupOf(each) === name)
        .map((each) => ({ version: each.split("/")[1] })),
    }));
  }
}

function pageOf(listed: Held[], query: URLSearchParams) {
  const [label = "", value] = query.get("labelSelector")?.split("=") ?? [];
  const selected = listed.filter(({ metadata }) => !label || metadata.labels?.[label] === value);
  const start = Number(query.get("continue"));
  const end = start + PAGE_SIZE;
  return {
    items: selected.slice(start, end),
    metadata: { continue: end < selected.length ? String(end) : "" },
  };
}
