import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { Resource } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import { contains, formatAddress, parseRange, type Range, requirePrefix } from "./addresses.ts";
import { takePublicIp } from "./public-ip.ts";
import type { Link, ResourceContext } from "./resource-type.ts";
import { link, word } from "./schema.ts";
import { isBastionSubnet, prefixesOf, type SubnetProperties } from "./subnet.ts";

/** What a load balancer's frontend and a network interface's configuration have in common. */
export const ipConfigurationSchema = z.object({
  privateIPAddress: z.string().optional(),
  privateIPAllocationMethod: word("Static", "Dynamic").default("Dynamic"),
  privateIPAddressVersion: word("IPv4", "IPv6").optional(),
  subnet: link("virtualNetworks/subnets").optional(),
  publicIPAddress: link("publicIPAddresses").optional(),
});

export type IpConfiguration = z.infer<typeof ipConfigurationSchema>;

// Azure keeps the first four addresses of a subnet, and the last, for itself.
const RESERVED_AT_START = 4n;

/** A dynamic address is Azure's to choose: one sent is ignored, and one assigned is kept. */
export function keepDynamicAddress<Properties extends IpConfiguration>(
  properties: Properties,
  previous: IpConfiguration | undefined,
): Properties {
  if (properties.privateIPAllocationMethod === "Static") return properties;
  const stays = same(previous?.subnet?.id, properties.subnet?.id);
  return { ...properties, privateIPAddress: stays ? previous?.privateIPAddress : undefined };
}

function addressesTaken(id: string, subnet: Link, { root, state }: ResourceContext): Set<unknown> {
  const others = state.usersOf(subnet.id).filter((user) => !same(rootIdOf(user.id), root.id));
  const siblings = root.children.filter((child) => child.id !== id);
  return new Set([...others, ...siblings].map(({ properties }) => properties.privateIPAddress));
}

function checkAddress(id: string, text: string, ranges: Range[], taken: Set<unknown>): void {
  const address = text.includes("/") ? undefined : parseRange(text);
  const range = address && ranges.find((candidate) => contains(candidate, address));
  if (!address || !range) {
    throw badRequest("PrivateIPAddressNotInSubnet", `${text} is outside the subnet of ${id}.`);
  }
  if (address.first < range.first + RESERVED_AT_START || address.first === range.last) {
    throw badRequest(
      "PrivateIPAddressInReservedRange",
      `${text} is reserved; ${id} cannot have it.`,
    );
  }
  if (taken.has(text)) {
    throw badRequest("PrivateIPAddressInUse", `${text} is already in use; ${id} cannot have it.`);
  }
}

function firstFreeAddress(id: string, ranges: Range[], taken: Set<unknown>): string {
  for (const { first, last, version } of ranges) {
    for (let value = first + RESERVED_AT_START; value < last; value++) {
      const address = formatAddress(value, version);
      if (!taken.has(address)) return address;
    }
  }
  throw badRequest("SubnetIsFull", `The subnet of ${id} has no free address of its IP version.`);
}

export function assignAddresses(
  configuration: Resource<IpConfiguration>,
  context: ResourceContext,
): void {
  const { id, properties } = configuration;
  const { subnet, publicIPAddress, privateIPAddress } = properties;
  if (publicIPAddress) takePublicIp(configuration, publicIPAddress, context);
  if (!subnet) return;
  if (isBastionSubnet(subnet.id)) {
    const message = `${subnet.id} is for Azure Bastion alone; ${id} cannot use it.`;
    throw badRequest("AzureBastionSubnetCannotBeUsedByOtherResources", message);
  }

  const version = (properties.privateIPAddressVersion ??= "IPv4");
  const ranges = prefixesOf(context.state.find(subnet.id)!.properties as SubnetProperties)
    .map((prefix) => requirePrefix(prefix, subnet.id))
    .filter((range) => range.version === version);
  const taken = addressesTaken(id, subnet, context);
  if (privateIPAddress) {
    checkAddress(id, privateIPAddress, ranges, taken);
  } else if (properties.privateIPAllocationMethod === "Static") {
    throw badRequest("PrivateIPAddressMissing", `${id} is Static, so it needs a privateIPAddress.`);
  } else {
    properties.privateIPAddress = firstFreeAddress(id, ranges, taken);
  }
}
