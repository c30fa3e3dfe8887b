apiVersion: v1
kind: ServiceAccount
metadata:
  name: node-agent
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: node-agent
rules:
  - apiGroups: [""]
    resources: [nodes, nodes/status]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: node-agent
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: node-agent }
subjects:
  - { kind: ServiceAccount, name: node-agent, namespace: "{{ .Release.Namespace }}" }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: node-agent
spec:
  selector:
    matchLabels: { app: node-agent }
  template:
    metadata:
      labels: { app: node-agent }
    spec:
      serviceAccountName: node-agent
      hostNetwork: true
      terminationGracePeriodSeconds: 1
      tolerations:
        - operator: Exists
      containers:
        - name: agent
          image: "{{ .Values.image }}"
          command: [sh, -c, {{ .Files.Get "node-agent.sh" | toJson }}]
          env:
            - { name: NODE, valueFrom: { fieldRef: { fieldPath: spec.nodeName } } }
            # There is no kube-proxy to route the API server's Service.
            - { name: KUBERNETES_SERVICE_HOST, value: "{{ .Values.apiServer.host }}" }
            - { name: KUBERNETES_SERVICE_PORT, value: "{{ .Values.apiServer.port }}" }
          volumeMounts:
            - { name: cni, mountPath: /host/cni }
            - { name: azure, mountPath: /host/azure.json, readOnly: true }
      volumes:
        - { name: cni, hostPath: { path: /etc/cni/net.d, type: DirectoryOrCreate } }
        - { name: azure, hostPath: { path: /etc/kubernetes/azure.json, type: File } }
