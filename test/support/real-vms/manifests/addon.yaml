apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: node-agent
spec:
  clusterSelector:
    matchLabels: { agent: stand-in }
  repoURL: http://charts.test
  chartName: node-agent
  version: 0.1.0
  releaseName: node-agent
  namespace: agents
  valuesTemplate: |
    image: vm.test/tools:1
    apiServer:
      host: {{ .Cluster.spec.controlPlaneEndpoint.host }}
      port: "{{ .Cluster.spec.controlPlaneEndpoint.port }}"
