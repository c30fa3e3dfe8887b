import { X509Certificate } from "node:crypto";
import { isIPv6 } from "node:net";
import { stringify } from "yaml";
import { readKubeconfig } from "../../../kube/kubeconfig.ts";
import type { ClusterManifest } from "../../../model/cluster-api/cluster.ts";
import { issueClientCertificate, type CertificateOptions, type KeyPair } from "./certificates.ts";

/** The host and port of the Cluster's API server, once they are known. */
export function endpointOf({ spec }: ClusterManifest): string | undefined {
  const { host, port } = spec.controlPlaneEndpoint ?? {};
  if (!host) return undefined;
  return `${isIPv6(host) ? `[${host}]` : host}:${port || (spec.clusterNetwork?.apiServerPort ?? 6443)}`;
}

export interface KubeconfigInput {
  clusterName: string;
  endpoint: string;
  authority: KeyPair;
}

export async function adminKubeconfig(
  { clusterName, endpoint, authority }: KubeconfigInput,
  options: CertificateOptions,
): Promise<string> {
  const subject = { commonName: "kubernetes-admin", organization: "system:masters" };
  const { cert, key } = await issueClientCertificate(authority, { ...subject, ...options });
  const user = `${clusterName}-admin`;
  const context = `${user}@${clusterName}`;
  const cluster = {
    server: `https://${endpoint}`,
    "certificate-authority-data": base64(authority.cert),
  };
  const credentials = { "client-certificate-data": base64(cert), "client-key-data": base64(key) };
  const config = {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: clusterName, cluster }],
    users: [{ name: user, user: credentials }],
    contexts: [{ name: context, context: { cluster: clusterName, user } }],
    "current-context": context,
  };
  return stringify(config, { version: "1.1", lineWidth: 0 });
}

/** False from halfway through its certificate's life, or if it is not for this server and authority. */
export function isCurrent(kubeconfig: string, input: KubeconfigInput, now: number): boolean {
  try {
    const { server, tls } = readKubeconfig(kubeconfig, undefined);
    const { validFrom, validTo } = new X509Certificate(tls.cert ?? "");
    return (
      server.href === new URL(`https://${input.endpoint}`).href &&
      tls.ca === input.authority.cert &&
      now < (Date.parse(validFrom) + Date.parse(validTo)) / 2
    );
  } catch {
    return false;
  }
}

function base64(text: string): string {
  return Buffer.from(text).toString("base64");
}
