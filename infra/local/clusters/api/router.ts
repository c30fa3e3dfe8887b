import { discover, versionInfo } from "./discovery.ts";
import { evict } from "./eviction.ts";
import { ApiError, type ApiReply, type ApiRequest, noSuchPath, parseBody } from "./http.ts";
import { openApiAt } from "./openapi.ts";
import { patched } from "./patch.ts";
import { apiVersionOf, PODS } from "./resources.ts";
import type { Store } from "./store.ts";
import { tableOf } from "./tables.ts";
import { type Call, create, list, read, remove, replace } from "./verbs.ts";

export interface ApiServer {
  store: Store;
  /** Such as `v1.33.4`. */
  version: string;
  now: number;
}

const PUBLIC =
  /^\/(version|healthz|livez|readyz|api\/v1\/namespaces\/kube-public\/configmaps\/cluster-info)$/;
const ADMIN_GROUPS = ["system:masters", "kubeadm:cluster-admins"];
const OBJECT_PATH = /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))\/(.+)$/;

export function serveApi(server: ApiServer, request: ApiRequest): ApiReply {
  try {
    const url = new URL(request.path, "https://kubernetes");
    const path = url.pathname.replace(/\/$/, "");
    if (!(request.method === "GET" && PUBLIC.test(path))) authorize(request);
    if (path === "/version") return ok(versionInfo(server.version));
    if (/^\/\w+z$/.test(path)) return ok("ok");
    if (OBJECT_PATH.test(path))
      return serveObjects(callOf(server, path, url.searchParams), request);
    const resources = server.store.resources();
    const document = discover(path, resources) ?? openApiAt(path, resources);
    if (!document) throw noSuchPath();
    return ok(document);
  } catch (error) {
    if (error instanceof ApiError) return error.toReply();
    throw error;
  }
}

/** There is no RBAC: kubeadm's admins may do anything, and others nothing. */
export function authorize({ user, method, path, headers }: ApiRequest): void {
  if (user?.groups.some((group) => ADMIN_GROUPS.includes(group))) return;
  if (!user && headers["authorization"]) throw new ApiError("Unauthorized", "Unauthorized");
  const action = `${method.toLowerCase()} path "${path.split("?")[0]}"`;
  throw new ApiError(
    "Forbidden",
    `forbidden: User "${user?.name ?? "system:anonymous"}" cannot ${action}`,
  );
}

function callOf({ store, now }: ApiServer, path: string, query: URLSearchParams): Call {
  const [, core, grouped, rest = ""] = OBJECT_PATH.exec(path) ?? [];
  const steps = rest.split("/").map(decodeURIComponent);
  const isNamespaced = steps[0] === "namespaces" && steps.length > 2 && steps[2] !== "status";
  const namespace = isNamespaced ? steps[1] : undefined;
  const [plural, name = "", subresource] = steps.slice(isNamespaced ? 2 : 0);
  const resource = store
    .resources()
    .find((each) => each.plural === plural && apiVersionOf(each) === (core ?? grouped));
  if (!resource || (isNamespaced && !resource.namespaced)) throw noSuchPath();
  return { store, resource, namespace, name, subresource, query, now };
}

function serveObjects(call: Call, request: ApiRequest): ApiReply {
  const { resource, namespace, name, subresource, query, now } = call;
  const { method, headers } = request;
  if (query.has("watch"))
    throw new ApiError("MethodNotAllowed", "the simulated API server has no watches");
  if (resource.namespaced && !namespace && (name || method !== "GET")) throw noSuchPath();
  if (resource === PODS && subresource === "eviction" && method === "POST") {
    return evict(call, parseBody(request));
  }
  // No container runs, so none has written anything.
  if (resource === PODS && subresource === "log" && read(call)) return ok("");
  if (subresource && !(subresource === "status" && resource.hasStatus)) throw noSuchPath();

  const wantsTable = headers["accept"]?.includes("as=Table");
  switch (`${method} ${name ? "object" : "collection"}`) {
    case "GET collection": {
      const { items, metadata } = list(call);
      if (wantsTable) return ok({ ...tableOf(resource, items, now), metadata });
      return ok({
        kind: `${resource.kind}List`,
        apiVersion: apiVersionOf(resource),
        metadata,
        items,
      });
    }
    case "GET object":
      return ok(wantsTable ? tableOf(resource, [read(call)], now) : read(call));
    case "POST collection":
      return { status: 201, body: create(call, parseBody(request)) };
    case "PUT object":
      return ok(replace(call, parseBody(request)));
    case "PATCH object":
      return patch(call, parseBody(request), headers["content-type"] ?? "");
    case "DELETE object":
      return ok(remove(call, parseBody(request)));
    default:
      throw new ApiError(
        "MethodNotAllowed",
        "the server does not allow this method on the requested resource",
      );
  }
}

function patch(call: Call, body: unknown, type: string): ApiReply {
  const creates =
    type.includes("apply-patch") && !call.store.get(call.resource, call.name, call.namespace);
  return creates
    ? { status: 201, body: create(call, body) }
    : ok(replace(call, patched(read(call), body, type)));
}

function ok(body: ApiReply["body"]): ApiReply {
  return { status: 200, body };
}
