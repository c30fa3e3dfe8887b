import { z } from "zod";
import { badRequest } from "../errors.ts";
import { assignAddresses, ipConfigurationSchema, keepDynamicAddress } from "./ip-configuration.ts";
import type { ResourceType } from "./resource-type.ts";
import { link, parseProperties } from "./schema.ts";

const configurationSchema = ipConfigurationSchema.extend({
  subnet: link("virtualNetworks/subnets"),
  primary: z.boolean().optional(),
  loadBalancerBackendAddressPools: z.array(link("loadBalancers/backendAddressPools")).optional(),
});

const configuration: ResourceType<z.infer<typeof configurationSchema>> = {
  name: "Microsoft.Network/networkInterfaces/ipConfigurations",
  noun: "IpConfiguration",
  accept: (draft) =>
    keepDynamicAddress(parseProperties(configurationSchema, draft), draft.previous),
  links: ({ subnet, publicIPAddress, loadBalancerBackendAddressPools = [] }) => [
    subnet,
    publicIPAddress,
    ...loadBalancerBackendAddressPools,
  ],
  resolve: assignAddresses,
};

const schema = z.object({
  networkSecurityGroup: link("networkSecurityGroups").optional(),
  enableIPForwarding: z.boolean().default(false),
  enableAcceleratedNetworking: z.boolean().default(false),
});

/** A minimal network interface, which stands for a machine that uses a subnet or a backend pool. */
export const networkInterface: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/networkInterfaces",
  noun: "Nic",
  inEdgeZones: true,
  children: [configuration],
  timing: (action) => ({ seconds: action === "write" ? 0 : 2, retryAfter: 2 }),
  accept: (draft) => parseProperties(schema, draft),
  links: ({ networkSecurityGroup }) => [networkSecurityGroup],

  resolve({ id }, { root }) {
    if (root.children.length > 0) return;
    throw badRequest("NicMustHaveAtLeastOneIpConfiguration", `${id} has no IP configuration.`);
  },

  whenInUse: ({ id }, user) =>
    badRequest("NicInUseWithPrivateEndpoint", `${id} goes only with ${user.id}.`),
};
