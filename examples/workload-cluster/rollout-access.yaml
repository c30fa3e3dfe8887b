# For the workload cluster, not for Slipway: all that a Rollout needs there.
#
#   NAMESPACE=shop envsubst < examples/workload-cluster/rollout-access.yaml | oc apply -f -
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway
  namespace: ${NAMESPACE}
---
# Slipway changes only a Route's backends. That takes no right to routes/custom-host, which guards
# the host and the certificates.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slipway-rollouts
  namespace: ${NAMESPACE}
rules:
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get, list, create, patch, delete]
  - apiGroups: [""]
    resources: [services]
    verbs: [get, patch]
  - apiGroups: [route.openshift.io]
    resources: [routes]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-rollouts
  namespace: ${NAMESPACE}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: slipway-rollouts
subjects:
  - kind: ServiceAccount
    name: slipway
    namespace: ${NAMESPACE}
---
# A second account, so that the token which goes to Prometheus can change nothing.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slipway-metrics
  namespace: ${NAMESPACE}
---
# OpenShift supplies this Role, which admits queries and nothing else. If your version lacks it, bind
# the ClusterRole cluster-monitoring-view with a ClusterRoleBinding instead.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slipway-metrics-${NAMESPACE}
  namespace: openshift-monitoring
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: cluster-monitoring-metrics-api
subjects:
  - kind: ServiceAccount
    name: slipway-metrics
    namespace: ${NAMESPACE}
