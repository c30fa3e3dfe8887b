import {
  type Cidr,
  contains,
  findOverlaps,
  formatCidr,
  parseAddress,
  toCidr,
} from "../../../model/cidr.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { hasDefaultRange } from "../defaults/numbering.ts";
import type { DefaultedSpec, DefaultedSubnet } from "../schema.ts";
import { hasDefaultSpace, type RangeProblem } from "./guessed-ranges.ts";
import { itemsOf, subnetsOf, VNET } from "./located.ts";

interface Block {
  text: string;
  cidr: Cidr;
  path: FieldPath;
}

type SubnetBlock = Block & { subnet: DefaultedSubnet; isDefault: boolean };

const SMALLEST_IPV4_SUBNET = 29;
const IPV6_SUBNET = 64;

export function* addressProblems(spec: DefaultedSpec): Iterable<RangeProblem> {
  const space = blocksOf(spec.networkSpec.vnet, VNET);
  const nodeSubnets = spec.networkSpec.subnets.filter(({ role }) => role === "node").length;
  const blocks = subnetsOf(spec).flatMap(({ value: subnet, path }) => {
    const isDefault = hasDefaultRange(subnet, nodeSubnets);
    return blocksOf(subnet, path).map((block) => ({ ...block, subnet, isDefault }));
  });

  for (const { text, cidr, path } of [...space, ...blocks]) {
    if (cidr.hostBitsSet) yield { path, message: hostBitsMessage(text, cidr) };
  }
  for (const [first, { text, path }] of findOverlaps(space)) {
    yield { path, message: `${text} overlaps ${first.text} in the same VNet; remove one` };
  }
  for (const block of blocks) {
    const badSize = sizeProblem(block);
    const message = badSize ?? containmentProblem(block, space);
    const involvesDefault = !badSize && (block.isDefault || hasDefaultSpace(spec));
    if (message) yield { path: block.path, message, involvesDefault };
  }
  for (const [earlier, later] of findOverlaps(blocks)) {
    // A default may belong to a subnet that is not in the user's file, so point at the other one.
    const swap = later.isDefault && !earlier.isDefault;
    const problem = swap ? overlap(earlier, later) : overlap(later, earlier);
    yield { ...problem, involvesDefault: earlier.isDefault || later.isDefault };
  }
}

export function hostBitsMessage(text: string, cidr: Cidr): string {
  return `${text} has host bits set; the block that holds it is ${formatCidr(cidr)}`;
}

/** A check that says why a resource cannot have a fixed address in this subnet, or undefined. */
export function fixedAddressCheck({
  name,
  cidrBlocks,
}: DefaultedSubnet): (address: string) => string | undefined {
  const blocks = cidrBlocks.map(toCidr);
  return (text) => {
    const address = parseAddress(text);
    const block = address && blocks.find((cidr) => contains(cidr, address));
    if (!address || !block) {
      return `is outside subnet "${name}" (${listed(cidrBlocks)}); choose an address inside it`;
    }
    if (address.first < block.first + 4n || address.first === block.last) {
      return "is reserved: Azure keeps a subnet's first four addresses and its last; choose another";
    }
    return undefined;
  };
}

/** Whether a subnet's range is one that it could have been given by default. */
export function mayHaveDefaultRange(subnet: DefaultedSubnet): boolean {
  return hasDefaultRange(subnet, Infinity);
}

function blocksOf({ cidrBlocks }: { cidrBlocks: string[] }, parent: FieldPath): Block[] {
  return itemsOf(cidrBlocks, [...parent, "cidrBlocks"]).map(({ value, path }) => ({
    text: value,
    cidr: toCidr(value),
    path,
  }));
}

function sizeProblem({ text, cidr }: Block): string | undefined {
  if (cidr.family === 6 && cidr.prefixLength !== IPV6_SUBNET) {
    return `${text} is not a /${IPV6_SUBNET}, the only size of IPv6 subnet that Azure allows`;
  }
  if (cidr.family === 4 && cidr.prefixLength > SMALLEST_IPV4_SUBNET) {
    return `${text} is too small for an Azure subnet; use a /${SMALLEST_IPV4_SUBNET} or larger`;
  }
  return undefined;
}

function containmentProblem(block: SubnetBlock, space: readonly Block[]): string | undefined {
  if (space.some(({ cidr }) => contains(cidr, block.cidr))) return undefined;
  const vnet = `the VNet's address space (${listed(space.map(({ text }) => text))})`;
  const { name, role } = block.subnet;
  return block.isDefault
    ? `${block.text}, the default for ${role} subnet "${name}", is not inside ${vnet}; set that subnet's cidrBlocks to a range that is`
    : `${block.text} is not inside ${vnet}; choose a range that is, or add it to vnet.cidrBlocks`;
}

function overlap(block: SubnetBlock, other: SubnetBlock): Problem {
  const advice = other.isDefault
    ? "choose another range, or set that subnet's cidrBlocks to something other than the default"
    : "choose a range that no other subnet uses";
  return {
    path: block.path,
    message: `${block.text} overlaps subnet "${other.subnet.name}" (${other.text}); ${advice}`,
  };
}

function listed(ranges: readonly string[]): string {
  return ranges.length > 4 ? `${ranges.slice(0, 4).join(", ")}, …` : ranges.join(", ");
}
