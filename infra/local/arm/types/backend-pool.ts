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

/** A pool lists only its members by IP address. A network interface refers to the pool instead. */
export const backendPool: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/loadBalancers/backendAddressPools",
  noun: "LoadBalancerBackendAddressPool",
  timing: (action) =>
    action === "write" ? { seconds: 2, retryAfter: 3 } : { seconds: 11, retryAfter: 10 },
  accept: (draft) => parseProperties(schema, draft),

  readOnlyProperties: ({ id }, context) => ({
    backendIPConfigurations: backReferences(context, id, "/ipConfigurations")?.map((user) => ({
      id: withUpperCaseNames(user.id),
    })),
    loadBalancingRules: backReferences(context, id, "/loadBalancingRules"),
    outboundRules: backReferences(context, id, "/outboundRules"),
    inboundNatRules: backReferences(context, id, "/inboundNatRules"),
  }),

  whenInUse: ({ id }, user) =>
    badRequest("InUseBackendAddressPoolCannotBeDeleted", `${id} is still used by ${user.id}.`),
};
