/** "true" on an AzureCluster that is not to wait for a Cluster. */
export const STANDALONE = "slipway.dev/standalone";
/** Lists the default resources and rules that Slipway is not to create. */
export const OMIT_DEFAULTS = "slipway.dev/omit-defaults";
export const OMITTABLE_DEFAULTS = {
  item: /^(([\w.-]+\/)?(securityGroup|routeTable|natGateway)|allow_ssh|allow_apiserver)$/,
  expected:
    "allow_ssh, allow_apiserver, or securityGroup, routeTable or natGateway, alone or after SUBNET/",
};
