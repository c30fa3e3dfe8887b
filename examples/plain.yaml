# A default network, with no variables in the file, so that kubectl can apply it as it is:
#
#   kubectl apply -f examples/plain.yaml
#
# The ids suit the simulator. cluster.yaml has more to say about each object.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: jetty-builder
spec:
  type: WorkloadIdentity # With the deployment's own identity: UserAssignedMSI
  tenantID: 22222222-2222-4222-8222-222222222222
  clientID: 33333333-3333-4333-8333-333333333333
  allowedNamespaces:
    list: [default]
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: jetty
spec:
  infrastructureRef:
    apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
    kind: AzureCluster
    name: jetty
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: jetty
spec:
  subscriptionID: 11111111-1111-4111-8111-111111111111
  location: westeurope
  identityRef:
    kind: AzureClusterIdentity
    name: jetty-builder
