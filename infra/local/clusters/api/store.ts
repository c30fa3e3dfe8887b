import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type Clock, timestamp } from "../../../../shared/runtime/clock.ts";
import type { Json, KubeObject, Metadata } from "./object.ts";
import { apiVersionOf, BUILT_IN, definedBy, DEFINITIONS, nameOf, NAMESPACES } from "./resources.ts";
import type { Resource } from "./resources.ts";

export interface StoreState {
  revision: number;
  /** By resource, then by `NAMESPACE/NAME`. */
  objects: Record<string, Record<string, KubeObject>>;
}

export type Draft = Json & { metadata: Metadata };

/** A cluster's objects. Callers never change one in place: they `put` a new one. */
export class Store {
  constructor(
    private readonly state: StoreState,
    private readonly clock: Clock,
  ) {}

  get revision(): number {
    return this.state.revision;
  }

  resources(): Resource[] {
    return [...BUILT_IN, ...this.list(DEFINITIONS).flatMap(definedBy)];
  }

  get(resource: Resource, name: string, namespace?: string): KubeObject | undefined {
    return this.state.objects[nameOf(resource)]?.[keyOf({ name, namespace })];
  }

  list(resource: Resource, namespace?: string): KubeObject[] {
    const all = Object.values(this.state.objects[nameOf(resource)] ?? {});
    return namespace ? all.filter(({ metadata }) => metadata.namespace === namespace) : all;
  }

  /** The object as `put` would store it, but for its resourceVersion. */
  prepare(resource: Resource, draft: Draft): KubeObject {
    const old = this.get(resource, draft.metadata.name, draft.metadata.namespace);
    const generation = old?.metadata.generation ?? 0;
    const metadata = {
      ...draft.metadata,
      uid: old?.metadata.uid ?? randomUUID(),
      creationTimestamp: old?.metadata.creationTimestamp ?? timestamp(this.clock.now()),
      resourceVersion: old?.metadata.resourceVersion,
      generation:
        old && isDeepStrictEqual(old["spec"], draft["spec"]) ? generation : generation + 1,
    };
    const object = { ...draft, apiVersion: apiVersionOf(resource), kind: resource.kind, metadata };
    return JSON.parse(JSON.stringify(object)) as KubeObject;
  }

  /** Creates or replaces. A write that changes nothing keeps the resourceVersion. */
  put(resource: Resource, draft: Draft): KubeObject {
    const object = this.prepare(resource, draft);
    const objects = (this.state.objects[nameOf(resource)] ??= {});
    const key = keyOf(object.metadata);
    if (isDeepStrictEqual(objects[key], object)) return object;
    this.state.revision += 1;
    object.metadata.resourceVersion = String(this.state.revision);
    objects[key] = object;
    return object;
  }

  /** Also removes what lives in it, is defined by it or, unless orphaned, is owned by it. */
  remove(resource: Resource, { metadata }: KubeObject, { orphan = false } = {}): void {
    delete this.state.objects[nameOf(resource)]?.[keyOf(metadata)];
    this.state.revision += 1;
    if (resource === DEFINITIONS) delete this.state.objects[metadata.name];
    const goesToo = ({ metadata: other }: KubeObject): boolean =>
      (resource === NAMESPACES && other.namespace === metadata.name) ||
      (!orphan && other.ownerReferences?.some(({ uid }) => uid === metadata.uid) === true);
    for (const each of this.resources()) {
      for (const dependent of this.list(each).filter(goesToo)) this.remove(each, dependent);
    }
  }
}

export function keyOf({ name, namespace = "" }: Pick<Metadata, "name" | "namespace">): string {
  return `${namespace}/${name}`;
}
