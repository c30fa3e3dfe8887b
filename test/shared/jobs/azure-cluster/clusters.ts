import { defaultSpec } from "../../../../shared/jobs/azure-cluster/defaults.ts";
import { planNetwork } from "../../../../shared/jobs/azure-cluster/plan.ts";
import {
  azureClusterSchema,
  type DefaultedSpec,
} from "../../../../shared/jobs/azure-cluster/schema.ts";
import { validateCluster } from "../../../../shared/jobs/azure-cluster/validate.ts";
import { nameOf } from "../../../../shared/azure/client/resource-id.ts";
import { CorrectionGate } from "../../../../shared/azure/network/corrections.ts";
import { newLedger } from "../../../../shared/azure/reconcile/ledger/ledger.ts";
import { virtualNetwork } from "../../../../shared/azure/types/virtual-network.ts";
import { formatProblem } from "../../../../shared/model/problem.ts";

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

/** The status of a network whose every resource exists. */
function statusOf(spec: DefaultedSpec, vnetOwned: boolean) {
  const gate = new CorrectionGate(newLedger(), new Set());
  const site = {
    name: "demo",
    gate,
    spec,
    annotations: {},
    clusterName: "demo",
    apiPort: 6443,
    zones: [],
  };
  const resources = planNetwork(site).resources.map(({ type, id }) => ({
    type: type.name,
    name: nameOf(id),
    ownership: vnetOwned || type !== virtualNetwork ? "Owned" : "Foreign",
  }));
  return { network: { vnetOwned, resources } };
}

export function findings(fields: object, previous?: DefaultedSpec, vnetOwned = true) {
  const spec = defaulted(fields, previous);
  const before = previous && { metadata, spec: previous, status: statusOf(previous, vnetOwned) };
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
