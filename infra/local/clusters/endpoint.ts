import { isIPv6 } from "node:net";

const KUBEADM_PORT = 6443;

/** `HOST:PORT`, in the one spelling by which clusters are found. */
export function endpointOf(host: string, port: number | string): string {
  // A client asks for the host as a URL spells it, which need not be as the manifest did.
  const spelt = URL.parse(`https://${isIPv6(host) ? `[${host}]` : host}`)?.hostname ?? host;
  return `${spelt.toLowerCase().replace(/\.$/, "")}:${port}`;
}

/** As kubeadm reads an endpoint, whose port may be left out. */
export function parseEndpoint(text: string): { host: string; port: number } {
  const [, host = text, port] = /^(\[.*]|[^:]*):(\d+)$/.exec(text) ?? [];
  return { host, port: port ? Number(port) : KUBEADM_PORT };
}
