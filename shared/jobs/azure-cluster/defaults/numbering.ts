import { overlaps, toCidr } from "../../../model/cidr.ts";
import type { DefaultedSubnet } from "../schema/subnet.ts";

export const VNET_RANGE = "10.0.0.0/8";
export const CONTROL_PLANE_RANGE = "10.0.0.0/16";
export const BASTION_RANGE = "10.255.255.224/27";
const LAST_NODE_RANGE = 255;

/** Gives the default for a node subnet at a position, counted from 1. Never gives one twice. */
export type Series = (position: number) => string;

/** `prefix-position`, as in CAPZ, or the next one that is free. */
export function nameSeries(prefix: string, taken: readonly (string | undefined)[]): Series {
  const names = new Set(taken.map((name) => name?.toLowerCase()));
  let last = 0;
  return (position) => {
    last = Math.max(position, last + 1);
    while (names.has(`${prefix}-${last}`.toLowerCase())) last += 1;
    return `${prefix}-${last}`;
  };
}

/** `10.position.0.0/16`, as in CAPZ, or the next one that is free. */
export function rangeSeries(taken: readonly string[]): Series {
  const blocks = taken.map(toCidr);
  const tried = new Set<number>();
  return (position) => {
    for (let step = 0; step < LAST_NODE_RANGE; step += 1) {
      const number = wrapped(position + step);
      if (tried.has(number)) continue;
      tried.add(number);
      const candidate = toCidr(nodeRange(number));
      if (!blocks.some((block) => overlaps(block, candidate))) return nodeRange(number);
    }
    // None is free. Validation reports the overlap, and says that this is a default.
    return nodeRange(wrapped(position));
  };
}

/**
 * Whether a subnet has the range that it would get by default, in a list with this many node
 * subnets. A stored spec does not record which of its values were given.
 */
export function hasDefaultRange(
  { role, cidrBlocks }: DefaultedSubnet,
  nodeSubnets: number,
): boolean {
  const [first = "", ...rest] = cidrBlocks;
  if (rest.length > 0) return false;
  if (role !== "node") return first === (role === "bastion" ? BASTION_RANGE : CONTROL_PLANE_RANGE);
  const number = Number(first.split(".")[1]);
  return number >= 1 && number <= nodeSubnets && first === nodeRange(number);
}

function nodeRange(number: number): string {
  return `10.${number}.0.0/16`;
}

function wrapped(number: number): number {
  return ((number - 1) % LAST_NODE_RANGE) + 1;
}
