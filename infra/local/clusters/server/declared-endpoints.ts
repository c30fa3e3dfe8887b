import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { json } from "node:stream/consumers";
import { listAt, textAt } from "../api/object.ts";
import { endpointOf } from "../endpoint.ts";

export interface SlipwayApi {
  url: string;
  token: string;
  ca: string;
}

const AZURE_CLUSTERS = "/apis/infrastructure.cluster.x-k8s.io/v1beta1/azureclusters";
const CLUSTERS = "/apis/cluster.x-k8s.io/v1beta1/clusters";

/**
 * Whether a stored cluster on this Azure names a host as its endpoint. The simulator never hears
 * of a name in the user's own DNS, which Slipway calls before any VM has been told of it.
 */
export async function isDeclaredEndpoint(api: SlipwayApi, host: string): Promise<boolean> {
  const [networks, clusters] = await Promise.all([list(api, AZURE_CLUSTERS), list(api, CLUSTERS)]);
  const onAzure = clusters.filter(
    (cluster) => textAt(cluster, "spec.infrastructureRef.kind") === "AzureCluster",
  );
  return [...networks, ...onAzure].some(
    (object) =>
      endpointOf(textAt(object, "spec.controlPlaneEndpoint.host"), "") === endpointOf(host, ""),
  );
}

async function list({ url, token, ca }: SlipwayApi, path: string): Promise<unknown[]> {
  const reply = await new Promise<IncomingMessage>((resolve, reject) => {
    get(url + path, { ca, headers: { authorization: `Bearer ${token}` } }, resolve).on(
      "error",
      reject,
    );
  });
  const body = await json(reply);
  if (reply.statusCode !== 200)
    throw new Error(`GET ${path} was answered with ${reply.statusCode}`);
  return listAt(body, "items");
}
