import { ApiError, type ApiReply, type ApiRequest, noSuchPath, parseBody } from "../api/http.ts";
import { PODS } from "../api/resources.ts";
import { authorize } from "../api/router.ts";
import type { Cluster } from "./cluster.ts";

const PATH = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/([^/]+)\/portforward\?ports=(\d+)$/;
export const ETCD_PORT = 2379;

/** An etcd member's JSON gateway. The caller checks the client's certificate. */
export type EtcdGateway = (request: ApiRequest) => ApiReply;

/** Throws ApiError if the API server would refuse to forward. Only etcd listens in any pod. */
export function forwardPort(cluster: Cluster, request: ApiRequest): EtcdGateway {
  authorize(request);
  const [, namespace, name, port] = PATH.exec(request.path) ?? [];
  if (!name) throw noSuchPath();
  if (!cluster.store.get(PODS, name, namespace))
    throw new ApiError("NotFound", `pods "${name}" not found`);
  const host = cluster.state.hosts.findLast(({ kubelet }) => name === `etcd-${kubelet.nodeName}`);
  const memberId = host?.running && Number(port) === ETCD_PORT ? host.memberId : undefined;
  if (!memberId || !cluster.etcd.has(memberId)) {
    throw new ApiError(
      "InternalError",
      `error dialing backend: nothing answers on port ${port} of ${name}`,
    );
  }
  return (inner) => {
    if (inner.method !== "POST") return { status: 405, body: "Method Not Allowed\n" };
    const reply = cluster.etcd.serve(memberId, inner.path, parseBody({ ...inner, headers: {} }));
    cluster.sync();
    return reply;
  };
}
