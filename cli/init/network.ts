import { scalar } from "./scalar.ts";

export interface NetworkChoices {
  name: string;
  location: string;
  subscription: string | undefined;
}

const SIMULATED_SUBSCRIPTION = "11111111-1111-4111-8111-111111111111";

/** One cluster's network. It has no variables, so kubectl can apply it too. */
export function networkStarter({ name, location, subscription }: NetworkChoices): string {
  const cluster = scalar(name);
  const identity = scalar(`${name}-builder`);
  const subscriptionID = subscription ?? `${SIMULATED_SUBSCRIPTION} # For Azure: your subscription`;
  return `# The Azure network of one Kubernetes cluster. It runs as it is on the simulator.
# To build it in Azure, first change each line that says "For Azure".

# The Cluster lends its name to the Azure resources.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ${cluster}
spec:
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureCluster
    name: ${cluster}
---
# What to build. Security groups, a route table, a NAT gateway and a load balancer come by default.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: ${cluster}
spec:
  subscriptionID: ${subscriptionID}
  location: ${scalar(location)}
  identityRef:
    kind: AzureClusterIdentity
    name: ${identity}
  networkSpec:
    vnet:
      cidrBlocks: [10.20.0.0/16]
    subnets:
      - name: control-plane
        role: control-plane
        cidrBlocks: [10.20.0.0/24]
        securityGroup:
          securityRules:
            # Replaces the default rule, which lets the whole internet in.
            - name: allow_ssh
              protocol: Tcp
              direction: Inbound
              priority: 2200
              source: 203.0.113.0/24 # For Azure: the range that you connect from
              destinationPorts: "22"
      - name: nodes
        role: node
        cidrBlocks: [10.20.16.0/20]
---
# Who builds it. A managed identity needs no secret.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: ${identity}
spec:
  type: UserAssignedMSI
  tenantID: 22222222-2222-4222-8222-222222222222 # For Azure: your tenant
  clientID: 33333333-3333-4333-8333-333333333333 # For Azure: the deployment's SLIPWAY_CLIENT_ID
  allowedNamespaces:
    list: [default]
`;
}
