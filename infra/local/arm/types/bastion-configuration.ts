import { z } from "zod";
import { badRequest } from "../errors.ts";
import type { Root } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import { requirePrefix } from "./addresses.ts";
import { claimPublicIp } from "./public-ip.ts";
import { childrenOf, type Link, type ResourceType, type ResourceContext } from "./resource-type.ts";
import { link, parseProperties, word } from "./schema.ts";
import { isBastionSubnet, prefixesOf, type SubnetProperties } from "./subnet.ts";

const schema = z.object({
  subnet: link("virtualNetworks/subnets"),
  publicIPAddress: link("publicIPAddresses"),
  privateIPAllocationMethod: word("Dynamic").default("Dynamic"),
});

function checkSubnet({ id }: Link, { root, state }: ResourceContext): void {
  // Azure documents /26, and the portal insists on it. A /27 leaves no room to scale.
  const longest = Number(root.properties.scaleUnits) > 2 ? 26 : 27;
  const fits = prefixesOf(state.find(id)!.properties as SubnetProperties)
    .map((prefix) => requirePrefix(prefix, id))
    .some(({ version, length }) => version === "IPv4" && length <= longest);
  if (!fits) {
    const message = `${id} must be /${longest} or larger to hold ${root.id}.`;
    throw badRequest("BastionHostSubnetIsTooSmall", message);
  }
  const other = state.usersOf(id).find((user) => !same(rootIdOf(user.id), root.id));
  if (other) {
    const message = `A virtual network has one Bastion host at most, and ${other.id} is there.`;
    throw badRequest("VnetAlreadyHasBastionHost", message);
  }
}

function checkAddress({ id, envelope, properties }: Root): void {
  // A Standard address is always static.
  if (envelope.sku?.name === "Standard" && properties.publicIPAddressVersion === "IPv4") return;
  const message = `${id} must be a Standard, static IPv4 address to serve a Bastion host.`;
  throw badRequest("BastionHostPublicIPMustBeStandardStatic", message);
}

export const bastionConfiguration: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/bastionHosts/bastionHostIpConfigurations",
  noun: "BastionHostIpConfiguration",
  listedAs: "ipConfigurations",

  accept(draft) {
    const properties = parseProperties(schema, draft);
    if (isBastionSubnet(properties.subnet.id)) return properties;
    const message = `The subnet of ${draft.id} must be named AzureBastionSubnet.`;
    throw badRequest("InvalidBastionHostSubnetName", message);
  },

  links: ({ subnet, publicIPAddress }) => [subnet, publicIPAddress],

  resolve(configuration, write) {
    const { subnet, publicIPAddress } = configuration.properties;
    const host = write.state.root(write.root.id);
    const moved = (host ? childrenOf(host, bastionConfiguration) : []).some(
      ({ properties: before }) =>
        !same(before.subnet.id, subnet.id) || !same(before.publicIPAddress.id, publicIPAddress.id),
    );
    if (moved) {
      const message = `The subnet and public IP of ${write.root.id} cannot be changed.`;
      throw badRequest("BastionHostIpConfigurationCannotBeChanged", message);
    }
    checkSubnet(subnet, write);
    checkAddress(claimPublicIp(configuration, publicIPAddress, write));
  },
};
