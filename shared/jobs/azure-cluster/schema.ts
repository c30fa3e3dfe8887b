import { z } from "zod";
import { location } from "../../azure/network/fields.ts";
import {
  apiEndpoint,
  guid,
  objectReference,
  optionalText,
  port,
  spelledAs,
  textMap,
  zeroAsAbsent,
} from "../../model/fields.ts";
import { flag, group, list } from "../../model/fields.ts";
import { bastion, type DefaultedBastion } from "./schema/bastion.ts";
import { cloudProviderConfigOverrides } from "./schema/cloud-provider.ts";
import type { With } from "./schema/common.ts";
import { type DefaultedLoadBalancer, loadBalancer } from "./schema/load-balancer.ts";
import { type DefaultedSubnet, subnet } from "./schema/subnet.ts";
import { type DefaultedVnet, vnet } from "./schema/vnet.ts";

export type { DefaultedBastion } from "./schema/bastion.ts";
export type { DefaultedPublicIP } from "./schema/common.ts";
export type { DefaultedFrontend, DefaultedLoadBalancer } from "./schema/load-balancer.ts";
export type { DefaultedRule, DefaultedSecurityGroup } from "./schema/security-group.ts";
export type {
  DefaultedNatGateway,
  DefaultedPrivateEndpoint,
  DefaultedRouteTable,
  DefaultedSubnet,
  SubnetRole,
} from "./schema/subnet.ts";
export type { DefaultedPeering, DefaultedVnet } from "./schema/vnet.ts";

const additionalPort = z.strictObject({
  name: z.string().describe("The name of its load balancer rule."),
  port: port.describe("The port, on the frontend and on the machines."),
});

const networkSpec = z.strictObject({
  vnet: vnet.optional().describe("The virtual network."),
  subnets: list("A control-plane and a node subnet are added if missing.", 3000, subnet),
  apiServerLB: loadBalancer.optional().describe("The load balancer in front of the API server."),
  nodeOutboundLB: loadBalancer.optional().describe("Egress for nodes that have no NAT gateway."),
  controlPlaneOutboundLB: loadBalancer
    .optional()
    .describe("Egress for a control plane whose API server is private."),
  additionalAPIServerLBPorts: list(
    "More ports to forward to the control plane.",
    100,
    additionalPort,
  ),
  privateDNSZone: zeroAsAbsent(spelledAs(["System", "None"])).describe(
    "None leaves DNS for an Internal API server to you. Immutable.",
  ),
  privateDNSZoneName: optionalText.describe("Defaults to CLUSTER.capz.io. Immutable."),
  privateDNSZoneResourceGroup: optionalText.describe("Defaults to the cluster's group. Immutable."),
});

const failureDomain = z.strictObject({
  controlPlane: flag("Whether the control plane may run in this zone."),
  attributes: textMap.optional().describe("Free-form notes for a machine provider."),
});

const azureEnvironment = spelledAs([
  "AzurePublicCloud",
  "AzureUSGovernmentCloud",
  "AzureChinaCloud",
]);

const spec = z.strictObject({
  subscriptionID: guid.describe("The subscription to build in. Immutable."),
  location: location.describe("The region, such as westeurope. Immutable."),
  resourceGroup: optionalText.describe("Defaults to this object's name. Immutable."),
  azureEnvironment: zeroAsAbsent(azureEnvironment).describe(
    "The cloud. Defaults to AzurePublicCloud. Immutable.",
  ),
  extendedLocation: group("An edge zone of the region to build in. Immutable.", {
    name: z.string().min(1).describe("The edge zone's name."),
    type: spelledAs(["EdgeZone"]).describe("Always EdgeZone."),
  }),
  identityRef: objectReference
    .extend({
      kind: spelledAs(["AzureClusterIdentity"])
        .default("AzureClusterIdentity")
        .describe("Always AzureClusterIdentity."),
    })
    .describe("The identity to sign in to Azure with."),
  additionalTags: textMap.optional().describe("Tags for every resource that Slipway makes."),
  networkSpec: networkSpec.optional().describe("The network."),
  bastionSpec: group("A way in to machines that have no public address.", {
    azureBastion: bastion.optional().describe("{} gives a Basic host. Fixed once set."),
  }),
  controlPlaneEnabled: flag("False for a control plane hosted elsewhere. Immutable."),
  controlPlaneEndpoint: apiEndpoint
    .optional()
    .describe("Where clients reach the API server. Slipway fills it in. Fixed once set."),
  failureDomains: z
    .record(z.string(), failureDomain)
    .optional()
    .describe("Settings per availability zone."),
  cloudProviderConfigOverrides: cloudProviderConfigOverrides
    .optional()
    .describe("Stored only: settings for the cloud provider inside the cluster."),
});

export const azureClusterSchema = z.strictObject({
  spec: spec.describe("The Azure network of one Kubernetes cluster."),
});

/** A spec as a user writes it, with spellings corrected. */
export type AzureClusterSpec = z.infer<typeof spec>;

export type DefaultedNetworkSpec = With<
  z.infer<typeof networkSpec>,
  {
    vnet: DefaultedVnet;
    subnets: DefaultedSubnet[];
    /** Once valid, present exactly when `controlPlaneEnabled`, and with one frontend. */
    apiServerLB?: DefaultedLoadBalancer;
    nodeOutboundLB?: DefaultedLoadBalancer;
    controlPlaneOutboundLB?: DefaultedLoadBalancer;
  }
>;

/** A spec as it is stored. */
export type DefaultedSpec = With<
  AzureClusterSpec,
  {
    resourceGroup: string;
    azureEnvironment: z.infer<typeof azureEnvironment>;
    identityRef: With<AzureClusterSpec["identityRef"], { namespace: string }>;
    controlPlaneEnabled: boolean;
    networkSpec: DefaultedNetworkSpec;
    bastionSpec?: { azureBastion: DefaultedBastion };
  }
>;
