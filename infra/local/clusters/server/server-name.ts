// One listener serves every cluster, and TLS sends no name for an IP address and never a port. So
// a client puts the host and port that it means into a name of this form.

const FORM = /^p(\d+)\.(.+)\.slipway\.invalid$/;

export interface Target {
  host: string;
  port: number;
}

export function serverNameFor({ host, port }: Target): string {
  return `p${port}.${host.replace(/\.$/, "").replace(/[[\]:]/g, "_")}.slipway.invalid`;
}

export function targetOf(serverName: unknown): Target | undefined {
  const [, port, host] = (typeof serverName === "string" && FORM.exec(serverName)) || [];
  if (!host) return undefined;
  const ipv6 = /^_([\da-f_]+)_$/.exec(host)?.[1];
  return { host: ipv6 ? `[${ipv6.replaceAll("_", ":")}]` : host, port: Number(port) };
}
