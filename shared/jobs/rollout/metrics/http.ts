import { reachableAddress } from "../../../kube/addresses.ts";
import { OutboundError, type OutboundReply, type OutboundRequest } from "../../../kube/outbound.ts";
import type { WorkloadCluster } from "../../../kube/workload-cluster-kind.ts";
import { describeKey } from "../../../model/object.ts";
import { MASK } from "../analysis/args.ts";
import { clusterKeyOf } from "../target.ts";
import type { ReadContext } from "./provider.ts";

export type HttpRequest = Omit<OutboundRequest, "tls" | "signal">;

interface Server {
  address: string;
  /** An error may quote an address in any form, so a secret address is left out of errors. */
  isSecret: boolean;
  insecure: boolean | undefined;
}

/** Sends a provider's request through the WorkloadCluster's address mappings and the outbound guard. */
export async function sendRequest(
  context: ReadContext,
  { address, isSecret, insecure }: Server,
  requestTo: (url: URL) => HttpRequest,
): Promise<OutboundReply | { failure: string }> {
  const { objects, services, signal, run } = context;
  if (!URL.canParse(address)) return { failure: "with its secrets, address is not a URL" };
  const clusterKey = clusterKeyOf(run);
  const cluster = (await objects.get(clusterKey)) as WorkloadCluster | undefined;
  const target = reachableAddress(new URL(address), cluster?.spec.addresses);
  if (!target) {
    const from = isSecret ? MASK : new URL(address).origin;
    const where = `${describeKey(clusterKey)}${cluster ? "" : ", which does not exist yet"}`;
    return {
      failure: `${from} is an address inside the cluster; add {from: "${from}", to: A_REACHABLE_URL} to spec.addresses of ${where}`,
    };
  }

  const tls = { ...target.tls, insecure: insecure && !target.tls.ca };
  try {
    return await services.outbound({ ...requestTo(target.url), tls, signal });
  } catch (error) {
    if (!(error instanceof OutboundError)) throw error;
    if (isSecret) return { failure: `cannot query ${MASK}: ${error.reason}` };
    return { failure: context.mask(error.message) };
  }
}

export function addressRule(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return "must be an http:// or https:// URL";
  return url.username || url.password ? "must hold no password; use basicAuth" : undefined;
}
