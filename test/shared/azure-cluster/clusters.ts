import { defaultSpec } from "../../../shared/azure-cluster/defaults.ts";
import { azureClusterSchema, type DefaultedSpec } from "../../../shared/azure-cluster/schema.ts";
import { validateCluster } from "../../../shared/azure-cluster/validate.ts";
import { formatProblem } from "../../../shared/objects/problem.ts";

export const metadata = { name: "demo", namespace: "team" };

export const required = {
  subscriptionID: "11111111-2222-3333-4444-555555555555",
  location: "westeurope",
  identityRef: { kind: "AzureClusterIdentity", name: "identity" },
};

export function network(networkSpec: object) {
  return { networkSpec };
}

export function subnets(...list: object[]) {
  return network({ subnets: list });
}

export function node(name: string, fields: object = {}) {
  return { name, role: "node", ...fields };
}

export function defaulted(fields: object = {}, previous?: DefaultedSpec) {
  const { spec } = azureClusterSchema.parse({ spec: { ...required, ...fields } });
  return defaultSpec({ metadata, spec }, previous);
}

export function findings(fields: object, previous?: DefaultedSpec, vnetOwned?: boolean) {
  const spec = defaulted(fields, previous);
  const before = previous && { metadata, spec: previous, status: { network: { vnetOwned } } };
  const { problems, warnings } = validateCluster({ metadata, spec }, before);
  return {
    problems: problems.map(formatProblem),
    warnings: warnings.map(formatProblem),
  };
}

/** The spec as a run leaves it, with ids and the endpoint filled in. */
export function afterRun(before: DefaultedSpec) {
  const spec = structuredClone(before);
  const { vnet, subnets, apiServerLB, nodeOutboundLB, controlPlaneOutboundLB } = spec.networkSpec;
  const attached = subnets.flatMap((each) => [
    each.securityGroup,
    each.routeTable,
    each.natGateway,
  ]);
  const resources = [
    vnet,
    ...subnets,
    ...attached,
    apiServerLB,
    nodeOutboundLB,
    controlPlaneOutboundLB,
  ];
  for (const resource of resources) {
    if (resource) resource.id = `/resolved/${resource.name}`;
  }

  const host = "demo-1a2b.westeurope.cloudapp.azure.com";
  const publicIP = apiServerLB?.frontendIPs[0]?.publicIP;
  if (publicIP) publicIP.dnsName = host;
  spec.controlPlaneEndpoint = { host, port: 6443 };
  return spec;
}
