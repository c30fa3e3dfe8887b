import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { badRequest } from "../errors.ts";

export interface Range {
  version: "IPv4" | "IPv6";
  length: number;
  first: bigint;
  last: bigint;
  /** Whether it was written with its first address, as 10.0.0.0/8 is and 10.1.2.3/8 is not. */
  aligned: boolean;
}

/** Reads a prefix, or an address as a range of one. */
export function parseRange(text: string): Range | undefined {
  const [, address = "", suffix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  if (isIP(address) === 0) return undefined;
  const bytes = ipaddr.parse(address).toByteArray();
  const bits = bytes.length * 8;
  const length = suffix === undefined ? bits : Number(suffix);
  if (length > bits) return undefined;
  const value = bytes.reduce((sum, byte) => (sum << 8n) + BigInt(byte), 0n);
  const hosts = (1n << BigInt(bits - length)) - 1n;
  const first = value & ~hosts;
  const version = bits === 32 ? "IPv4" : "IPv6";
  return { version, length, first, last: first + hosts, aligned: first === value };
}

export function requirePrefix(text: string, owner: string): Range {
  const range = text.includes("/") ? parseRange(text) : undefined;
  if (!range) {
    throw badRequest("InvalidAddressPrefixFormat", `${text} in ${owner} is not a CIDR prefix.`);
  }
  if (!range.aligned) {
    const aligned = `${formatAddress(range.first, range.version)}/${range.length}`;
    throw badRequest("InvalidCIDRNotation", `${text} in ${owner} should be written ${aligned}.`);
  }
  return range;
}

export function formatAddress(value: bigint, version: Range["version"]): string {
  const hex = value.toString(16).padStart(version === "IPv4" ? 8 : 32, "0");
  return ipaddr.fromByteArray([...Buffer.from(hex, "hex")]).toString();
}

export function contains(outer: Range, inner: Range): boolean {
  return outer.version === inner.version && outer.first <= inner.first && inner.last <= outer.last;
}

export function overlap(one: Range, other: Range): boolean {
  return contains(one, other) || contains(other, one);
}

/** Two items whose ranges overlap, if there are any. */
export function findOverlap<Item extends { range: Range }>(
  items: Item[],
): [Item, Item] | undefined {
  const sorted = items.toSorted(
    ({ range: one }, { range: other }) =>
      one.version.localeCompare(other.version) || Number(one.first - other.first),
  );
  for (const [index, item] of sorted.entries()) {
    const next = sorted[index + 1];
    if (next && overlap(item.range, next.range)) return [item, next];
  }
  return undefined;
}

const SERVICE_TAGS = new RegExp(
  "^(Internet|VirtualNetwork|GatewayManager|Storage|Sql|SqlManagement|EventHub|ServiceBus|" +
    "ApiManagement|AppService\\w*|BatchNodeManagement|Microsoft\\w+|Azure\\w+)(\\.\\w+)?$",
  "i",
);

export function isServiceTag(text: string): boolean {
  return SERVICE_TAGS.test(text);
}
