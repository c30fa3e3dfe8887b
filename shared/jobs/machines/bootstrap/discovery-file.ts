import type { JsonObject } from "../../../model/json/merge-patch.ts";
import type { ConfigSpec, JoinConfiguration } from "./spec.ts";

type DiscoveryFile = NonNullable<NonNullable<JoinConfiguration["discovery"]>["file"]>;
type KubeConfig = NonNullable<DiscoveryFile["kubeConfig"]>;

/** False if the machine joins with credentials of the user's, from a discovery file. */
export function needsToken({ joinConfiguration }: ConfigSpec): boolean {
  const file = joinConfiguration?.discovery?.file;
  if (!file) return true;
  const { exec, authProvider } = file.kubeConfig?.user ?? {};
  return file.kubeConfig !== undefined && !exec && !authProvider;
}

export function discoveryKubeconfig(
  { cluster = {}, user = {} }: KubeConfig,
  endpoint: string,
  ca: string,
): JsonObject {
  const authority = cluster.certificateAuthorityData || Buffer.from(ca).toString("base64");
  const server = {
    server: cluster.server || `https://${endpoint}`,
    "tls-server-name": cluster.tlsServerName,
    "proxy-url": cluster.proxyURL,
    "insecure-skip-tls-verify": cluster.insecureSkipTLSVerify,
    // client-go refuses a CA together with the flag that skips it.
    "certificate-authority-data": cluster.insecureSkipTLSVerify ? undefined : authority,
  };
  const exec = user.exec && {
    ...user.exec,
    apiVersion: user.exec.apiVersion || "client.authentication.k8s.io/v1",
    interactiveMode: "Never",
  };
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name: "default", cluster: server }],
    users: [{ name: "default", user: { exec, "auth-provider": user.authProvider } }],
    contexts: [{ name: "default", context: { cluster: "default", user: "default" } }],
    "current-context": "default",
  };
}
