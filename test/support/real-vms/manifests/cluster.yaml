# Three control-plane machines and one worker, with the kinds of setting that CAPZ's templates use.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata:
  name: real
  labels: { agent: stand-in }
spec:
  clusterNetwork:
    pods: { cidrBlocks: [192.168.0.0/16] }
  infrastructureRef:
    { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: real }
  controlPlaneRef:
    { apiVersion: controlplane.cluster.x-k8s.io/v1beta1, kind: KubeadmControlPlane, name: real-cp }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterIdentity
metadata:
  name: builder
spec:
  type: WorkloadIdentity
  tenantID: 22222222-2222-4222-8222-222222222222
  clientID: 33333333-3333-4333-8333-333333333333
  allowedNamespaces: { list: [default] }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata:
  name: real
spec:
  subscriptionID: 11111111-1111-4111-8111-111111111111
  location: westeurope
  # A Node's providerID has this in lower case.
  resourceGroup: Real-VMs
  identityRef: { kind: AzureClusterIdentity, name: builder }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: real-vm
spec:
  template:
    spec:
      vmSize: Standard_D2s_v3
      identity: SystemAssigned
      osDisk: { osType: Linux, diskSizeGB: 64 }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata:
  name: real-cp
spec:
  replicas: 3
  version: ${KUBERNETES_VERSION}
  machineTemplate:
    infrastructureRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureMachineTemplate
      name: real-vm
  kubeadmConfigSpec:
    clusterConfiguration:
      apiServer:
        timeoutForControlPlane: 20m
      controllerManager:
        extraArgs: { cloud-provider: external }
      etcd:
        local:
          dataDir: /var/lib/etcddisk/etcd
          extraArgs: { quota-backend-bytes: "1073741824" }
    initConfiguration:
      nodeRegistration: &registration
        name: '{{ ds.meta_data["local_hostname"] }}'
        kubeletExtraArgs: { cloud-provider: external }
    joinConfiguration:
      nodeRegistration: *registration
    files:
      - path: /etc/kubernetes/azure.json
        contentFrom:
          secret: { name: real-vm-azure-json, key: control-plane-azure.json }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata:
  name: real-workers
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          name: '{{ ds.meta_data["local_hostname"] }}'
          kubeletExtraArgs: { cloud-provider: external }
      files:
        - path: /etc/kubernetes/azure.json
          contentFrom:
            secret: { name: real-vm-azure-json, key: worker-node-azure.json }
      preKubeadmCommands:
        - "echo 'before: #1' >/etc/greeting"
      postKubeadmCommands:
        - echo "after, on {{ ds.meta_data["local_hostname"] }}" >>/etc/greeting
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata:
  name: real-workers
spec:
  clusterName: real
  replicas: 1
  selector: {}
  template:
    spec:
      clusterName: real
      version: ${KUBERNETES_VERSION}
      bootstrap:
        configRef:
          apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
          kind: KubeadmConfigTemplate
          name: real-workers
      infrastructureRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureMachineTemplate
        name: real-vm
