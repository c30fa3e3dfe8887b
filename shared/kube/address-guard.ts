import ipaddr from "ipaddr.js";
import type { OutboundSettings } from "../runtime/outbound-settings.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Azure's host agent, which every instance can reach, though the address looks public. */
const WIRE_SERVER = "168.63.129.16";

/** By ipaddr.js's name for the range. The last four hide an IPv4 address inside an IPv6 one. */
const FORBIDDEN_RANGES: Record<string, string> = {
  linkLocal: "link-local",
  unspecified: "not the address of a host",
  broadcast: "a broadcast address",
  multicast: "a multicast address",
  rfc6052: "a translated address",
  rfc6145: "a translated address",
  "6to4": "a tunnelled address",
  teredo: "a tunnelled address",
};

/**
 * Why Slipway must not connect to `resolved`, which is what a user's `host` resolved to, if it
 * must not. The allow-list can only narrow what the other rules leave.
 */
export function refusalOf(
  { host, resolved }: { host: string; resolved: string },
  { allowLoopback, allowed }: OutboundSettings,
): string | undefined {
  if (!ipaddr.isValid(resolved)) return `${host} does not resolve to an IP address`;
  const address = ipaddr.process(resolved);
  const subject = host === resolved ? host : `${host} resolves to ${resolved}, which`;
  const range = address.range();
  const forbidden =
    address.toString() === WIRE_SERVER ? "Azure's host agent" : FORBIDDEN_RANGES[range];
  if (forbidden) return `${subject} is ${forbidden}`;
  if (range === "loopback" && !allowLoopback) {
    return `${subject} is loopback, and SLIPWAY_ALLOW_LOOPBACK is not set`;
  }
  if (allowed && !allowed.some((entry) => admits(entry, host, address))) {
    return `${subject} is not in SLIPWAY_ALLOWED_ADDRESSES`;
  }
  return undefined;
}

function admits(entry: string, host: string, address: Address): boolean {
  if (ipaddr.isValidCIDR(entry)) {
    const [network, bits] = ipaddr.parseCIDR(entry);
    return network.kind() === address.kind() && address.match(network, bits);
  }
  if (ipaddr.isValid(entry)) return ipaddr.process(entry).toString() === address.toString();
  const name = host.toLowerCase().replace(/\.$/, "");
  return entry.startsWith("*.") ? name.endsWith(entry.slice(1)) : name === entry;
}
