# Waits until a shoot's two Etcd objects are ready. docs/workload-clusters.md says how to make the
# Secret "seed-kubeconfig".
#
#   slipway apply -f examples/etcd-readiness.yaml --wait
apiVersion: slipway.dev/v1alpha1
kind: WorkloadCluster
metadata:
  name: seed
spec:
  kubeconfigSecretRef:
    name: seed-kubeconfig
---
apiVersion: slipway.dev/v1alpha1
kind: EtcdReadiness
metadata:
  name: shop
spec:
  workloadClusterRef:
    name: seed
  namespace: shoot--retail--shop
