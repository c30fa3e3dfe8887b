# The network of a Gardener shoot, with a subnet and a NAT gateway in each of two zones:
#
#   slipway run -f examples/infrastructure.yaml
#
# The credentials suit the simulator. Keep real ones out of files that you commit.
apiVersion: v1
kind: Secret
metadata:
  name: cloudprovider
  namespace: shoot--harbour--quay
stringData:
  subscriptionID: 11111111-1111-4111-8111-111111111111
  tenantID: 22222222-2222-4222-8222-222222222222
  clientID: 33333333-3333-4333-8333-333333333333
  clientSecret: only-for-the-simulator
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Infrastructure
metadata:
  name: quay
  # The resource group, the VNet and most of what is in them are named after the namespace.
  namespace: shoot--harbour--quay
spec:
  type: azure
  region: westeurope
  secretRef:
    name: cloudprovider
  providerConfig:
    apiVersion: azure.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureConfig
    zoned: true
    networks:
      vnet:
        cidr: 10.180.0.0/16
      zones:
        - name: 1
          cidr: 10.180.0.0/20
          serviceEndpoints: [Microsoft.Storage]
          natGateway:
            enabled: true
        - name: 2
          cidr: 10.180.16.0/20
          natGateway:
            enabled: true
            idleConnectionTimeoutMinutes: 10
