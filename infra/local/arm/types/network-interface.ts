import { z } from "zod";
import { DURATIONS } from "../compute/durations.ts";
import { vmUsing } from "../compute/model.ts";
import { badRequest } from "../errors.ts";
import type { Resource } from "../state/model.ts";
import { rootIdOf, same } from "../state/resource-id.ts";
import { assignAddresses, ipConfigurationSchema, keepDynamicAddress } from "./ip-configuration.ts";
import { AT_ONCE, childrenOf, type ResourceContext, type ResourceType } from "./resource-type.ts";
import { link, parseProperties } from "./schema.ts";

const configurationSchema = ipConfigurationSchema.extend({
  subnet: link("virtualNetworks/subnets"),
  primary: z.boolean().optional(),
  loadBalancerBackendAddressPools: z.array(link("loadBalancers/backendAddressPools")).optional(),
  loadBalancerInboundNatRules: z.array(link("loadBalancers/inboundNatRules")).optional(),
});

type Configuration = Resource<z.infer<typeof configurationSchema>>;

function checkNatRules({ id, properties }: Configuration, { root, state }: ResourceContext): void {
  for (const rule of properties.loadBalancerInboundNatRules ?? []) {
    const other = state
      .usersOf(rule.id)
      .find((user) => /\/ipConfigurations$/i.test(user.type) && !same(rootIdOf(user.id), root.id));
    if (!other) continue;
    throw badRequest("InboundNatRuleInUse", `${id} cannot have ${rule.id}: ${other.id} uses it.`);
  }
}

const configuration: ResourceType<Configuration["properties"]> = {
  name: "Microsoft.Network/networkInterfaces/ipConfigurations",
  noun: "IpConfiguration",
  accept: (draft) =>
    keepDynamicAddress(parseProperties(configurationSchema, draft), draft.previous),
  links: (properties) => [
    properties.subnet,
    properties.publicIPAddress,
    ...(properties.loadBalancerBackendAddressPools ?? []),
    ...(properties.loadBalancerInboundNatRules ?? []),
  ],
  resolve(resource, write) {
    assignAddresses(resource, write);
    checkNatRules(resource, write);
    const { publicIPAddress, privateIPAddressVersion } = resource.properties;
    const address = publicIPAddress && write.state.root(publicIPAddress.id);
    if (!address || address.properties.publicIPAddressVersion === privateIPAddressVersion) return;
    const message = `${resource.id} and ${address.id} must have the same IP version.`;
    throw badRequest("PublicIpAddressVersionDoesNotMatchPrivateIpAddressVersion", message);
  },
};

function checkPrimary(id: string, configurations: Configuration[]): void {
  const [only, ...others] = configurations;
  if (!only)
    throw badRequest("NicMustHaveAtLeastOneIpConfiguration", `${id} has no IP configuration.`);
  for (const { properties } of configurations)
    properties.primary = others.length === 0 || Boolean(properties.primary);
  const [primary, second] = configurations.filter(({ properties }) => properties.primary);
  if (!primary || second) {
    throw badRequest(
      "NicMustHaveOnePrimaryIpConfiguration",
      `Exactly one IP configuration of ${id} must be primary.`,
    );
  }
  if (primary.properties.privateIPAddressVersion === "IPv6") {
    throw badRequest(
      "PrimaryIpConfigurationMustBeIPv4",
      `${primary.id} is primary, so it must be IPv4.`,
    );
  }
  if (others.some(({ properties }) => !same(properties.subnet.id, only.properties.subnet.id))) {
    throw badRequest(
      "IpConfigurationsOnSameNicCannotUseDifferentSubnets",
      `${id} is in more than one subnet.`,
    );
  }
}

/** An interface takes at most one public load balancer and one internal one. */
function checkLoadBalancers(
  id: string,
  configurations: Configuration[],
  { state }: ResourceContext,
): void {
  const links = configurations.flatMap(({ properties }) => [
    ...(properties.loadBalancerBackendAddressPools ?? []),
    ...(properties.loadBalancerInboundNatRules ?? []),
  ]);
  const balancers = [...new Set(links.map((each) => state.root(each.id)!))];
  const kinds = new Set(
    balancers.map(({ children }) => children.some(({ properties }) => properties.subnet)),
  );
  if (kinds.size === balancers.length) return;
  const names = balancers.map(({ name }) => name).join(" and ");
  throw badRequest(
    "NetworkInterfaceUsesMultipleLoadBalancersOfSameType",
    `${id} cannot use ${names} together.`,
  );
}

const schema = z.object({
  networkSecurityGroup: link("networkSecurityGroups").optional(),
  enableIPForwarding: z.boolean().default(false),
  enableAcceleratedNetworking: z.boolean().default(false),
  dnsSettings: z
    .object({ dnsServers: z.array(z.union([z.ipv4(), z.ipv6()])).default([]) })
    .optional(),
});

const NEWER_DEFAULTS = {
  disableTcpStateTracking: false,
  allowPort25Out: true,
  defaultOutboundConnectivityEnabled: false,
  auxiliaryMode: "None",
  auxiliarySku: "None",
};

export const networkInterface: ResourceType<z.infer<typeof schema>> = {
  name: "Microsoft.Network/networkInterfaces",
  noun: "Nic",
  inEdgeZones: true,
  hidesInstantOperation: true,
  kind: (apiVersion) => (apiVersion >= "2021-02-01" ? "Regular" : undefined),
  children: [configuration],
  timing(action, { id }, state) {
    if (action === "delete") return { seconds: 2, retryAfter: 2 };
    const running = state && vmUsing(state, id)?.properties.power === "running";
    return running ? DURATIONS.updateNicOfRunningVm : AT_ONCE;
  },
  accept: (draft) => parseProperties(schema, draft),
  links: ({ networkSecurityGroup }) => [networkSecurityGroup],

  resolve({ id }, write) {
    const configurations = childrenOf(write.root, configuration);
    checkPrimary(id, configurations);
    checkLoadBalancers(id, configurations, write);
  },

  readOnlyProperties({ id, properties }, { root, state, apiVersion }) {
    const vm = vmUsing(state, id);
    const nics = vm?.properties.model.networkProfile.networkInterfaces;
    const network = state.root(childrenOf(root, configuration)[0]!.properties.subnet.id);
    const digits = root.guid.slice(0, 6).toUpperCase();
    return {
      dnsSettings: {
        dnsServers: [],
        ...properties.dnsSettings,
        appliedDnsServers: [],
        internalDomainNameSuffix: `${network?.guid.replaceAll("-", "")}.internal.cloudapp.net`,
      },
      hostedWorkloads: [],
      tapConfigurations: [],
      ...(apiVersion >= "2020-11-01" && { nicType: "Standard", vnetEncryptionSupported: false }),
      ...(apiVersion >= "2024-07-01" && NEWER_DEFAULTS),
      virtualMachine: vm && { id: vm.id },
      primary:
        nics &&
        (nics.length === 1 || nics.some((nic) => same(nic.id, id) && nic.properties?.primary)),
      macAddress: vm && `00-0D-3A${digits.replaceAll(/../g, "-$&")}`,
    };
  },

  whenInUse: ({ id }, user) =>
    /\/privateEndpoints$/i.test(user.type)
      ? badRequest("NicInUseWithPrivateEndpoint", `${id} goes only with ${user.id}.`)
      : badRequest("NicInUse", `${id} is used by ${user.id}. Delete that first.`),
};
