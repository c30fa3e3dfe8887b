import { randomBytes } from "node:crypto";
import { SECOND, timestamp } from "../../../../shared/runtime/clock.ts";
import { admit, initialStatus } from "./admission.ts";
import { ApiError } from "./http.ts";
import { isJson, type Json, type KubeObject, mapAt, textAt } from "./object.ts";
import { apiVersionOf, JOBS, nameOf, NAMESPACES, PODS, type Resource } from "./resources.ts";
import { fieldFilter, labelFilter } from "./selectors.ts";
import { type Draft, keyOf, type Store } from "./store.ts";

/** One request's target. */
export interface Call {
  store: Store;
  resource: Resource;
  namespace: string | undefined;
  name: string;
  subresource: string | undefined;
  query: URLSearchParams;
  now: number;
}

const GRACE_SECONDS = "30";

export function read({ store, resource, name, namespace }: Call): KubeObject {
  const object = store.get(resource, name, namespace);
  if (!object) throw notFound(resource, name);
  return { ...object, apiVersion: apiVersionOf(resource) };
}

export function list({ store, resource, namespace, query }: Call): {
  items: KubeObject[];
  metadata: Json;
} {
  const after = Buffer.from(query.get("continue") ?? "", "base64url").toString();
  const matching = store
    .list(resource, namespace)
    .filter(labelFilter(query.get("labelSelector") ?? ""))
    .filter(fieldFilter(resource, query.get("fieldSelector") ?? ""))
    .filter(({ metadata }) => keyOf(metadata) > after)
    .sort((a, b) => (keyOf(a.metadata) < keyOf(b.metadata) ? -1 : 1));
  const items = matching.slice(0, Number(query.get("limit")) || undefined);
  const last = items.length < matching.length ? items.at(-1) : undefined;
  const next = last && Buffer.from(keyOf(last.metadata)).toString("base64url");
  return { items, metadata: { resourceVersion: String(store.revision), continue: next } };
}

export function create(call: Call, sent: unknown): KubeObject {
  const { store, resource, namespace } = call;
  if (namespace && !store.get(NAMESPACES, namespace)) throw notFound(NAMESPACES, namespace);
  const prefix = textAt(sent, "metadata.generateName");
  const name =
    textAt(sent, "metadata.name") || (prefix && prefix + randomBytes(3).toString("hex").slice(1));
  const draft = admit(resource, placed(call, sent, { name }), undefined);
  if (store.get(resource, name, namespace)) {
    const details = { name, kind: resource.plural };
    throw new ApiError("AlreadyExists", `${nameOf(resource)} "${name}" already exists`, details);
  }
  return write(call, { ...draft, status: initialStatus(resource, draft) });
}

export function replace(call: Call, sent: unknown): KubeObject {
  const { resource, subresource, store } = call;
  const old = read(call);
  checkPreconditions(call, old, mapAt(sent, "metadata"));
  if (textAt(sent, "metadata.name") !== call.name) {
    throw new ApiError("BadRequest", "the name of the object does not match the name on the URL");
  }
  const { deletionTimestamp } = old.metadata;
  const draft = admit(resource, placed(call, sent, { deletionTimestamp }), old);
  if (subresource === "status") return write(call, { ...old, status: draft["status"] });
  const written = write(call, resource.hasStatus ? { ...draft, status: old["status"] } : draft);
  const isReleased = deletionTimestamp && !written.metadata.finalizers?.length && resource !== PODS;
  if (isReleased && !call.query.has("dryRun")) store.remove(resource, written);
  return written;
}

/** A pod on a Node stays until its kubelet has stopped it, and any object while it has finalizers. */
export function remove(call: Call, options: unknown): KubeObject {
  const { store, resource, query, now } = call;
  const old = read(call);
  checkPreconditions(call, old, mapAt(options, "preconditions"));
  if (query.has("dryRun")) return old;
  const option = (name: string): string => textAt(options, name) || (query.get(name) ?? "");
  const isRunning = resource === PODS && textAt(old, "spec.nodeName") !== "";
  const asked = option("gracePeriodSeconds") || textAt(old, "spec.terminationGracePeriodSeconds");
  const grace = isRunning ? Number(asked || GRACE_SECONDS) : 0;
  if (grace === 0 && !old.metadata.finalizers?.length) {
    // Unlike other kinds, a Job leaves its pods behind unless the client says otherwise.
    const policy = option("propagationPolicy") || (resource === JOBS ? "Orphan" : "Background");
    store.remove(resource, old, { orphan: policy === "Orphan" });
    return old;
  }
  const deletion = {
    deletionTimestamp: timestamp(now + grace * SECOND),
    deletionGracePeriodSeconds: grace,
  };
  return write(call, { ...old, metadata: { ...deletion, ...old.metadata } });
}

function write({ store, resource, query }: Call, draft: Draft): KubeObject {
  return query.has("dryRun") ? store.prepare(resource, draft) : store.put(resource, draft);
}

function placed({ namespace }: Call, sent: unknown, fields: Json): Json {
  if (!isJson(sent)) throw new ApiError("BadRequest", "the body of the request is not an object");
  if (namespace && (textAt(sent, "metadata.namespace") || namespace) !== namespace) {
    throw new ApiError("BadRequest", "the namespace of the object does not match the request's");
  }
  return { ...sent, metadata: { ...mapAt(sent, "metadata"), ...fields, namespace } };
}

function checkPreconditions(
  { resource, name }: Call,
  { metadata }: KubeObject,
  expected: Json,
): void {
  const fields = ["uid", "resourceVersion"] as const;
  if (fields.every((field) => !expected[field] || expected[field] === metadata[field])) return;
  const cause =
    "the object has been modified; please apply your changes to the latest version and try again";
  throw new ApiError(
    "Conflict",
    `Operation cannot be fulfilled on ${nameOf(resource)} "${name}": ${cause}`,
  );
}

function notFound(resource: Resource, name: string): ApiError {
  return new ApiError("NotFound", `${nameOf(resource)} "${name}" not found`, {
    name,
    kind: resource.plural,
  });
}
