# What a cluster's Nodes need before they are Ready: a network plugin, and Azure's cloud provider.
# Each is installed in every Cluster of this namespace that has machines on and carries its label.
#
#   slipway apply -f examples/addons.yaml
#   kubectl --kubeconfig .slipway/kubeconfig label cluster NAME cni=calico cloud-provider=azure
#
# Both take the pods' addresses from the Cluster's spec.clusterNetwork.pods.cidrBlocks.

apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: calico
spec:
  clusterSelector:
    matchLabels:
      cni: calico
  repoURL: https://docs.tigera.io/calico/charts
  chartName: tigera-operator
  version: ${CALICO_VERSION:=v3.30.3}
  namespace: tigera-operator
  # Azure's network drops IP-in-IP and takes no routes by BGP, so pods talk over VXLAN. The MTU
  # leaves room for its header within the 1,400 bytes above which Azure may fragment a packet.
  valuesTemplate: |
    installation:
      cni:
        type: Calico
      calicoNetwork:
        bgp: Disabled
        mtu: 1350
        ipPools:
        {{- range .Cluster.spec.clusterNetwork.pods.cidrBlocks }}
          - cidr: {{ quote . }}
            encapsulation: VXLAN
        {{- end }}
---
# It gives each Node its addresses and provider id, and makes load balancers for Services. With no
# version, the newest chart is installed, which picks the images for the cluster's Kubernetes version.
apiVersion: addons.cluster.x-k8s.io/v1alpha1
kind: HelmChartProxy
metadata:
  name: cloud-provider-azure
spec:
  clusterSelector:
    matchLabels:
      cloud-provider: azure
  repoURL: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo
  chartName: cloud-provider-azure
  namespace: kube-system
  valuesTemplate: |
    infra:
      clusterName: {{ quote .Cluster.metadata.name }}
    cloudControllerManager:
      clusterCIDR: {{ join "," .Cluster.spec.clusterNetwork.pods.cidrBlocks | quote }}
