# For the workload cluster, not for Slipway: all that an EtcdReadiness needs there.
#
#   kubectl apply -n NAMESPACE -f examples/workload-cluster/etcd-reader.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway-etcd-reader
rules:
  - apiGroups: [druid.gardener.cloud]
    resources: [etcds]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-etcd-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slipway-etcd-reader
subjects:
  - kind: ServiceAccount
    name: slipway
