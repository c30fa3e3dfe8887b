import { badRequest } from "../errors.ts";
import { assignAddresses, ipConfigurationSchema, keepDynamicAddress } from "./ip-configuration.ts";
import type { IpConfiguration } from "./ip-configuration.ts";
import { backReferences, type ResourceType } from "./resource-type.ts";
import { parseProperties } from "./schema.ts";

export const frontend: ResourceType<IpConfiguration> = {
  name: "Microsoft.Network/loadBalancers/frontendIPConfigurations",
  noun: "FrontendIpConfiguration",
  zonal: true,

  accept(draft) {
    const properties = parseProperties(ipConfigurationSchema, draft);
    if (properties.subnet && properties.publicIPAddress) {
      const message = `${draft.id} may have a subnet or a public IP, but not both.`;
      throw badRequest("FrontendIPConfigHasBothSubnetAndPublicIP", message);
    }
    if (!properties.subnet && !properties.publicIPAddress) {
      const message = `${draft.id} needs a subnet or a public IP.`;
      throw badRequest("FrontendIPConfigurationHasNoSubnetOrPublicIP", message);
    }
    return keepDynamicAddress(properties, draft.previous);
  },

  links: ({ subnet, publicIPAddress }) => [subnet, publicIPAddress],

  resolve(configuration, write) {
    const { id, zones, properties } = configuration;
    if (zones && properties.publicIPAddress) {
      throw badRequest(
        "LoadBalancerFrontendIPConfigCannotHaveZoneWhenReferencingPublicIPAddress",
        `${id} cannot have zones: it is in those of its public IP.`,
      );
    }
    assignAddresses(configuration, write);
  },

  readOnlyProperties: ({ id }, context) => ({
    loadBalancingRules: backReferences(context, id, "/loadBalancingRules"),
    outboundRules: backReferences(context, id, "/outboundRules"),
    inboundNatRules: backReferences(context, id, "/inboundNatRules"),
    inboundNatPools: backReferences(context, id, "/inboundNatPools"),
  }),
};
