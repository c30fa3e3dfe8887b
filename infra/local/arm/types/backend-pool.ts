import { z } from "zod";
import { badRequest } from "../errors.ts";
import { withUpperCaseNames } from "../state/resource-id.ts";
import { backReferences, type ResourceType } from "./resource-type.ts";
import { link, parseProperties } from "./schema.ts";

const member = z.object({
  name: z.string(),
  properties: z.object({
    ipAddress: z.string().optional(),
    virtualNetwork: link("virtualNetworks").optional(),
    subnet: link("virtualNetworks/subnets").optional(),
    adminState: z.string().optional(),
  }),
});

const schema = z.object({
  loadBalancerBackendAddresses: z.array(member).optional(),
  virtualNetwork: link("virtualNetworks").optional(),
  drainPeriodInSeconds: z.int().optional(),
});

/** Members by address are written here. Network interfaces join from their own side. */
export const backendPool: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/loadBalancers/backendAddressPools",
  noun: "LoadBalancerBackendAddressPool",
  timing: (action) =>
    action === "write" ? { seconds: 2, retryAfter: 3 } : { seconds: 11, retryAfter: 10 },
  accept: (draft) => parseProperties(schema, draft),

  derive: ({ id }, surroundings) => ({
    backendIPConfigurations: backReferences(surroundings, id, "/ipConfigurations")?.map((user) => ({
      id: withUpperCaseNames(user.id),
    })),
    loadBalancingRules: backReferences(surroundings, id, "/loadBalancingRules"),
    outboundRules: backReferences(surroundings, id, "/outboundRules"),
    inboundNatRules: backReferences(surroundings, id, "/inboundNatRules"),
  }),

  whenInUse: ({ id }, user) =>
    badRequest("InUseBackendAddressPoolCannotBeDeleted", `${id} is still used by ${user.id}.`),
};
