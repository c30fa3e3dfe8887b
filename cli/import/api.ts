import type { JsonObject } from "../../shared/model/json/merge-patch.ts";
import {
  keyOf,
  type Manifest,
  type ObjectKey,
  type StoredObject,
} from "../../shared/model/object.ts";
import { SECOND, sleep, type Clock } from "../../shared/runtime/clock.ts";
import { ApiError, isTransient, unlessNotFound, type Transport } from "../client/transport.ts";
import type { ServedKind } from "./discovery.ts";

const PAGE_SIZE = 200;
const READ_ATTEMPTS = 4;
const NAMESPACE: ServedKind = {
  group: "",
  kind: "Namespace",
  plural: "namespaces",
  versions: ["v1"],
};

/** Flux takes over, and then removes, the fields of a manager whose name starts with "kubectl". */
const AS_IMPORT = "?fieldManager=slipway-import";

export type KindName = Pick<ObjectKey, "group" | "kind">;

export interface ListOptions {
  /** Default: all. */
  namespace?: string | undefined;
  selector?: string | undefined;
  version?: string | undefined;
}

/** What an import needs of a management cluster, where it deletes nothing. Slipway's API has it too. */
export class Api {
  constructor(
    readonly server: string,
    readonly kinds: readonly ServedKind[],
    readonly send: Transport,
    private readonly clock: Clock,
  ) {}

  async list(
    name: KindName,
    { namespace, selector, version }: ListOptions,
  ): Promise<StoredObject[]> {
    const type = this.typeOf(name, version);
    if (!type) return [];
    const { apiVersion, kind } = type;
    const objects: StoredObject[] = [];
    const query = new URLSearchParams({ limit: String(PAGE_SIZE) });
    if (selector) query.set("labelSelector", selector);
    for (;;) {
      const page = await this.read<{ items: StoredObject[]; metadata?: { continue?: string } }>(
        `${collectionPath(type, namespace)}?${query.toString()}`,
      );
      // Kubernetes leaves these two out of the items of its own kinds.
      objects.push(...page.items.map((item) => ({ ...item, apiVersion, kind })));
      if (!page.metadata?.continue) return objects;
      query.set("continue", page.metadata.continue);
    }
  }

  async find(key: ObjectKey, version?: string): Promise<StoredObject | undefined> {
    const type = this.typeOf(key, version);
    if (!type) return undefined;
    const path = `${collectionPath(type, key.namespace)}/${encodeURIComponent(key.name)}`;
    return unlessNotFound(this.read<StoredObject>(path));
  }

  /** The object as it is now, in the same version. */
  reread(object: Manifest): Promise<StoredObject | undefined> {
    return unlessNotFound(this.read<StoredObject>(this.pathOf(object)));
  }

  /** A merge patch that applies only if the object is still as it was read. */
  patch(object: StoredObject, patch: JsonObject, subresource = ""): Promise<StoredObject> {
    const { resourceVersion } = object.metadata;
    const metadata = { ...(patch["metadata"] as JsonObject | undefined), resourceVersion };
    return this.write("PATCH", this.pathOf(object) + subresource, { ...patch, metadata });
  }

  async write(method: string, path: string, content: object): Promise<StoredObject> {
    return (await this.send(method, path + AS_IMPORT, content)).body as StoredObject;
  }

  collectionOf(object: Manifest): string {
    const key = keyOf(object);
    const type = this.typeOf(key);
    if (!type) throw new Error(`${this.server} does not serve ${key.kind}`);
    return collectionPath({ ...type, apiVersion: object.apiVersion }, key.namespace);
  }

  pathOf(object: Manifest): string {
    return `${this.collectionOf(object)}/${encodeURIComponent(object.metadata.name)}`;
  }

  /** A busy API server sheds load, and this command makes hundreds of reads. */
  async read<T>(path: string): Promise<T> {
    for (let attempt = 1; ; attempt += 1) {
      try {
        return (await this.send("GET", path)).body as T;
      } catch (error) {
        const isBusy = error instanceof ApiError && isTransient(error);
        if (!isBusy || attempt === READ_ATTEMPTS) throw error;
        await sleep(this.clock, attempt * SECOND);
      }
    }
  }

  /** A version that is not served gives way to the best one that is. */
  private typeOf({ group, kind }: KindName, wanted?: string): Type | undefined {
    const row = [NAMESPACE, ...this.kinds].find(
      (each) => each.group === group && each.kind === kind,
    );
    if (!row) return undefined;
    const version = row.versions.find((each) => each === wanted) ?? row.versions[0] ?? "";
    return { kind, plural: row.plural, apiVersion: group ? `${group}/${version}` : version };
  }
}

interface Type {
  apiVersion: string;
  kind: string;
  plural: string;
}

export function isConflict(error: unknown): boolean {
  return error instanceof ApiError && error.code === 409;
}

function collectionPath({ apiVersion, plural }: Type, namespace?: string): string {
  const scope = namespace ? `/namespaces/${encodeURIComponent(namespace)}` : "";
  return `/${apiVersion.includes("/") ? "apis" : "api"}/${apiVersion}${scope}/${plural}`;
}
