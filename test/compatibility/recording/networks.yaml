apiVersion: v1
kind: Secret
metadata: { name: ops }
stringData: { clientSecret: made-up }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata: { name: ops }
spec:
  type: ServicePrincipal
  allowedNamespaces: {}
  tenantID: 00000000-0000-4000-8000-000000000002
  clientID: 00000000-0000-4000-8000-000000000003
  clientSecret: { name: ops, namespace: default }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: finished }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
---
# Deleted during the recording: one resource at a time, as its group is someone else's.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: half-deleted }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
---
# Deleted during the recording, with its whole group.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: group-deleting }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: private }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
  bastionSpec: { azureBastion: {} }
  networkSpec:
    apiServerLB: { type: Internal }
    vnet:
      peerings: [{ resourceGroup: corp, remoteVnetName: corp }]
    subnets:
      - { name: control-plane, role: control-plane }
      - name: nodes
        role: node
        serviceEndpoints: [{ service: Microsoft.Storage, locations: [northeurope] }]
        privateEndpoints:
          - name: store
            privateLinkServiceConnections:
              - privateLinkServiceID: /subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/corp/providers/Microsoft.Storage/storageAccounts/store
                groupIDs: [blob]
---
# The first release builds the next three wrongly, and correcting them changes live traffic.
# This subnet gets no security group.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: borrowed-vnet }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
  networkSpec:
    vnet: { name: corp, resourceGroup: corp, cidrBlocks: [172.20.0.0/16] }
    subnets:
      - name: guarded
        role: cluster
        cidrBlocks: [172.20.1.0/24]
        securityGroup:
          name: guard
          securityRules:
            - {
                name: no-mail,
                protocol: Tcp,
                direction: Outbound,
                action: Deny,
                priority: 200,
                source: "*",
                destinationPorts: "25",
              }
---
# This subnet gets a second gateway, and not the one that the id names.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: gateway-id }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
  networkSpec:
    vnet: { name: corp, resourceGroup: corp, cidrBlocks: [172.20.0.0/16] }
    subnets:
      - name: translated
        role: cluster
        cidrBlocks: [172.20.2.0/24]
        natGateway:
          name: corp-nat
          id: /subscriptions/00000000-0000-4000-8000-000000000001/resourceGroups/corp/providers/Microsoft.Network/natGateways/corp-nat
---
# This security group gets no inbound rule for the API server.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: outbound-rule }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
  networkSpec:
    subnets:
      - name: cp
        role: control-plane
        securityGroup:
          securityRules:
            - {
                name: to-other-api,
                protocol: Tcp,
                direction: Outbound,
                priority: 300,
                source: "*",
                destination: 198.51.100.7,
                destinationPorts: "6443",
              }
---
apiVersion: v1
kind: Secret
metadata: { name: cloudprovider, namespace: shoot--a--b }
stringData:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  tenantID: 00000000-0000-4000-8000-000000000002
  clientID: 00000000-0000-4000-8000-000000000003
  clientSecret: made-up
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Infrastructure
metadata: { name: infra, namespace: shoot--a--b }
spec:
  type: azure
  region: northeurope
  secretRef: { name: cloudprovider, namespace: shoot--a--b }
  providerConfig:
    apiVersion: azure.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureConfig
    zoned: true
    networks:
      vnet: { cidr: 10.250.0.0/16 }
      zones:
        - { name: 1, cidr: 10.250.0.0/19, natGateway: { enabled: true } }
        - { name: 2, cidr: 10.250.32.0/19 }
