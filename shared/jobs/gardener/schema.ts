import { z } from "zod";
import { location } from "../../azure/network/fields.ts";
import { nameProblem, type NameType } from "../../azure/network/names.ts";
import { namespaceName, objectName, optionalText, zeroAsAbsent, list } from "../../model/fields.ts";
import type { Manifest } from "../../model/object.ts";
import { cidrBlock } from "../../model/cidr.ts";

export const GARDENER_GROUP = "extensions.gardener.cloud";
export const PROVIDER_API = "azure.provider.extensions.gardener.cloud/v1alpha1";

const DDOS_PLAN =
  /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+\/providers\/Microsoft\.Network\/ddosProtectionPlans\/[^/]+$/i;

function azureName(type: NameType): z.ZodString {
  return z.string().superRefine((name, context) => {
    const message = nameProblem(type, name);
    if (message) context.addIssue({ code: "custom", message });
  });
}

const ZONE = "must be a zone number, such as 1";
const zoneNumber = z.int(ZONE).min(1, ZONE).max(9, ZONE);
const IDLE_RANGE = "must be from 4 to 120 minutes";

const address = z.strictObject({
  name: azureName("public IP").describe("The public IP's name."),
  resourceGroup: azureName("resource group").describe("The public IP's resource group."),
});
const addresses = "Public IPs that exist already. Without any, Slipway makes one.";

const zonalNatGateway = z.strictObject({
  enabled: z.boolean().optional().describe("Whether the subnet gets a NAT gateway."),
  sku: z.enum(["Standard", "StandardV2"]).optional().describe("StandardV2 spans all zones."),
  idleConnectionTimeoutMinutes: z
    .int()
    .min(4, IDLE_RANGE)
    .max(120, IDLE_RANGE)
    .optional()
    .describe("How long an idle connection is kept. Defaults to 4."),
  ipAddresses: z.array(address).max(16).optional().describe(addresses),
});

const natGateway = zonalNatGateway.extend({
  zone: zoneNumber.optional().describe("The zone that the gateway is in."),
  ipAddresses: list(
    addresses,
    16,
    address.extend({ zone: zeroAsAbsent(zoneNumber).describe("The public IP's zone.") }),
  ),
});

const serviceEndpoints = list(
  "The Azure services that the subnet reaches directly.",
  32,
  z.string().regex(/^[a-z][\w.]{0,79}$/i, "must be a service, such as Microsoft.Storage"),
);

const zone = z.strictObject({
  name: zoneNumber.describe("The zone's number."),
  cidr: cidrBlock.describe("The range of the zone's subnet."),
  natGateway: zonalNatGateway.optional().describe("A NAT gateway in this zone."),
  serviceEndpoints,
});

const vnet = z.strictObject({
  cidr: cidrBlock.optional().describe("The range of a VNet to make. Defaults to workers."),
  ddosProtectionPlanID: z
    .string()
    .regex(DDOS_PLAN, "must be the Azure id of a DDoS protection plan")
    .optional()
    .describe("A DDoS protection plan for a VNet that Slipway makes."),
  name: azureName("VNet").optional().describe("The name of a VNet that exists already."),
  resourceGroup: azureName("resource group").optional().describe("That VNet's resource group."),
});

const identity = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z\d][\w-]{2,127}$/i, 'must be 3 to 128 letters, digits, "-" or "_"')
    .describe("The identity's name."),
  resourceGroup: azureName("resource group").describe("The identity's resource group."),
  acrAccess: z.boolean().optional().describe("Passed on in providerStatus."),
});

const providerConfig = z.strictObject({
  apiVersion: z.literal(PROVIDER_API).describe("The Azure provider's group and version."),
  kind: z.literal("InfrastructureConfig").describe("Always InfrastructureConfig."),
  networks: z
    .strictObject({
      vnet: vnet.nullish().describe("The VNet to make, or to use."),
      workers: cidrBlock.optional().describe("The range of the one subnet. Excludes zones."),
      natGateway: natGateway.optional().describe("A NAT gateway for the workers subnet."),
      serviceEndpoints,
      zones: z.array(zone).max(9).optional().describe("One subnet per zone. Excludes workers."),
    })
    .describe("The network."),
  zoned: z.boolean().optional().describe("Whether the cluster's machines are spread over zones."),
  identity: identity.optional().describe("A user-assigned identity to look up for the machines."),
  resourceGroup: z.unknown().optional().describe("Refused, as it is by Gardener."),
});

export const infrastructureSchema = z.strictObject({
  spec: z
    .strictObject({
      type: z.literal("azure", 'must be "azure", the only provider here').describe("Always azure."),
      region: location.describe("The Azure region."),
      secretRef: z
        .strictObject({
          name: objectName.describe("The Secret's name."),
          namespace: zeroAsAbsent(namespaceName).describe("Defaults to this object's namespace."),
        })
        .describe("A Secret with subscriptionID, tenantID, clientID and clientSecret."),
      providerConfig: providerConfig.describe("What to build."),
      sshPublicKey: optionalText.describe("Stored only."),
      class: optionalText.describe("Stored only."),
    })
    .describe("The network of one Gardener shoot."),
});

export type InfrastructureContent = z.infer<typeof infrastructureSchema>;
export type Infrastructure = Manifest & InfrastructureContent;
export type ProviderConfig = z.infer<typeof providerConfig>;
export type NatGatewayConfig = z.infer<typeof natGateway>;

export function specOf(object: Manifest): Infrastructure["spec"] {
  return (object as Infrastructure).spec;
}
