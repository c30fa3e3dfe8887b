import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { z } from "zod";

/** A block of addresses. A single address is a block of one. */
export interface Cidr {
  family: 4 | 6;
  prefixLength: number;
  first: bigint;
  last: bigint;
  /** The address as written is not the block's first, as in 10.0.0.1/24. */
  hostBitsSet: boolean;
}

const ADDRESS_BITS = { 4: 32, 6: 128 } as const;
const NOTATION = /^([\da-f:.]{2,45})\/(0|[1-9]\d{0,2})$/i;

export const cidrBlock = z.string().refine((text) => parseCidr(text) !== undefined, {
  error: ({ input }) =>
    `${JSON.stringify(input)} is not a CIDR block; write an address and a prefix length, such as 10.0.0.0/16`,
});

export function parseCidr(text: string): Cidr | undefined {
  const [, address = "", length = ""] = NOTATION.exec(text) ?? [];
  // Node's check is the strict one: ipaddr.js also reads "10.1" and octal "010.0.0.0".
  const family = isIP(address);
  if (family !== 4 && family !== 6) return undefined;

  const prefixLength = Number(length);
  if (prefixLength > ADDRESS_BITS[family]) return undefined;

  const parsed = family === 4 ? ipaddr.IPv4.parse(address) : ipaddr.IPv6.parse(address);
  const value = parsed.toByteArray().reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  const hostMask = (1n << BigInt(ADDRESS_BITS[family] - prefixLength)) - 1n;
  const first = value & ~hostMask;
  return { family, prefixLength, first, last: first | hostMask, hostBitsSet: first !== value };
}

export function parseAddress(text: string): Cidr | undefined {
  return parseCidr(`${text}/${ADDRESS_BITS[text.includes(":") ? 6 : 4]}`);
}

/** For text that a schema has already checked. */
export function toCidr(text: string): Cidr {
  const cidr = parseCidr(text);
  if (!cidr) throw new RangeError(`${JSON.stringify(text)} is not a CIDR block`);
  return cidr;
}

/** No host bits, and IPv6 in its shortest lowercase form. */
export function formatCidr({ family, first, prefixLength }: Cidr): string {
  const hex = first.toString(16).padStart(ADDRESS_BITS[family] / 4, "0");
  const address = ipaddr.fromByteArray([...Buffer.from(hex, "hex")]);
  const text = address instanceof ipaddr.IPv6 ? address.toRFC5952String() : address.toString();
  return `${text}/${prefixLength}`;
}

/** One spelling per block, for comparing. Other text, such as a service tag, is left as it is. */
export function canonicalCidr(text: string): string {
  const cidr = parseCidr(text);
  return cidr ? formatCidr(cidr) : text;
}

export function isIPv6(text: string): boolean {
  return parseCidr(text)?.family === 6;
}

export function contains(outer: Cidr, inner: Cidr): boolean {
  return outer.family === inner.family && outer.first <= inner.first && inner.last <= outer.last;
}

export function overlaps(a: Cidr, b: Cidr): boolean {
  return a.family === b.family && a.first <= b.last && b.first <= a.last;
}

/**
 * Pairs each block that lies inside another with the widest such block, both in the order given.
 * Blocks are either nested or apart, so one sorted pass finds them.
 */
export function findOverlaps<T extends { cidr: Cidr }>(items: readonly T[]): [T, T][] {
  const sorted = items
    .map((item, index) => ({ item, index }))
    .sort((a, b) => byStartThenWidth(a.item.cidr, b.item.cidr));

  const pairs: [T, T][] = [];
  let widest: (typeof sorted)[number] | undefined;
  for (const next of sorted) {
    if (!widest || !overlaps(widest.item.cidr, next.item.cidr)) widest = next;
    else if (widest.index < next.index) pairs.push([widest.item, next.item]);
    else pairs.push([next.item, widest.item]);
  }
  return pairs;
}

function byStartThenWidth(a: Cidr, b: Cidr): number {
  return a.family - b.family || Number(a.first - b.first) || a.prefixLength - b.prefixLength;
}
