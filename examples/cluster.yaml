# The network for one Kubernetes cluster: a resource group, a VNet with two subnets, their security
# groups, a route table, a NAT gateway for the nodes, and a load balancer for the API server.
#
#   slipway plan -f examples/cluster.yaml --offline
#   slipway run -f examples/cluster.yaml
#
# Every variable has a default that suits the simulator. Set them in the environment, or in a file
# passed with --env-file.

# The Cluster lends its name to the Azure resources. Set spec.paused to make Slipway leave them be.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: ${CLUSTER_NAME:=harbour}
spec:
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureCluster
    name: ${CLUSTER_NAME:=harbour}
---
# What to build. Whatever is left out gets the default that Cluster API's Azure provider gives it.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: ${CLUSTER_NAME:=harbour}
spec:
  subscriptionID: ${AZURE_SUBSCRIPTION_ID:=11111111-1111-4111-8111-111111111111}
  location: ${AZURE_LOCATION:=westeurope}
  identityRef:
    kind: AzureClusterIdentity
    name: network-builder
  additionalTags:
    team: platform
  networkSpec:
    vnet:
      cidrBlocks: [10.20.0.0/16]
    subnets:
      - name: control-plane
        role: control-plane
        cidrBlocks: [10.20.0.0/24]
        securityGroup:
          securityRules:
            # Replaces the default rule, which lets the whole internet in. Use your own range.
            - name: allow_ssh
              description: Allow SSH from the office
              protocol: Tcp
              direction: Inbound
              action: Allow
              priority: 2200
              source: ${ADMIN_CIDR:=203.0.113.0/24}
              sourcePorts: "*"
              destination: "*"
              destinationPorts: "22"
      - name: nodes
        role: node
        cidrBlocks: [10.20.16.0/20]
---
# Who builds it. A workload identity needs no secret.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: network-builder
spec:
  type: WorkloadIdentity # With the deployment's own identity: UserAssignedMSI
  tenantID: ${AZURE_TENANT_ID:=22222222-2222-4222-8222-222222222222}
  clientID: ${AZURE_CLIENT_ID:=33333333-3333-4333-8333-333333333333}
  # Only clusters in these namespaces may use this identity.
  allowedNamespaces:
    list: [default]
