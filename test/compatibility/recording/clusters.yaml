# It takes every default of its class.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: { name: staging }
spec:
  topology:
    classRef: { name: standard }
    version: v1.34.1
    controlPlane: { replicas: 1 }
    workers:
      machineDeployments:
        - { name: general, class: worker, replicas: 2 }
        - name: autoscaled
          class: worker
          metadata:
            annotations:
              cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size: "2"
              cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size: "5"
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: production }
spec:
  topology:
    class: standard
    version: v1.34.1
    controlPlane: { replicas: 3 }
    workers:
      machineDeployments: [{ name: general, class: worker, replicas: 6 }]
    variables:
      - { name: location, value: northeurope }
      - { name: workerSize, value: Standard_D8s_v5 }
      - { name: costCentre, value: retail }
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata:
  name: standard
spec:
  infrastructure:
    templateRef:
      apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
      kind: AzureClusterTemplate
      name: standard
  controlPlane:
    templateRef:
      apiVersion: controlplane.cluster.x-k8s.io/v1beta2
      kind: KubeadmControlPlaneTemplate
      name: standard
    machineInfrastructure:
      templateRef:
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
        kind: AzureMachineTemplate
        name: standard-machine
  workers:
    machineDeployments:
      - class: worker
        bootstrap:
          templateRef:
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
            kind: KubeadmConfigTemplate
            name: standard-worker
        infrastructure:
          templateRef:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureMachineTemplate
            name: misspelt
  variables:
    - name: location
      required: true
      schema:
        openAPIV3Schema:
          type: string
          enum: [westeurope, northeurope]
          default: westeurope
    - name: workerSize
      required: true
      schema:
        openAPIV3Schema:
          type: string
          pattern: ^Standard_
          default: Standard_D2s_v5
    - name: costCentre
      required: false
      schema:
        openAPIV3Schema:
          type: string
  patches:
    - name: location
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureClusterTemplate
            matchResources:
              infrastructureCluster: true
          jsonPatches:
            - op: replace
              path: /spec/template/spec/location
              valueFrom:
                variable: location
    - name: cost-centre
      enabledIf: "{{ if .costCentre }}true{{ end }}"
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureClusterTemplate
            matchResources:
              infrastructureCluster: true
          jsonPatches:
            - op: add
              path: /spec/template/spec/additionalTags/billing
              valueFrom:
                template: '{{ printf "%s-%s" .costCentre .builtin.cluster.name | quote }}'
    - name: worker-size
      definitions:
        - selector:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
            kind: AzureMachineTemplate
            matchResources:
              machineDeploymentClass:
                names: [worker]
          jsonPatches:
            - op: replace
              path: /spec/template/spec/vmSize
              valueFrom:
                variable: workerSize
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureClusterTemplate
metadata: { name: standard }
spec:
  template:
    spec:
      subscriptionID: 00000000-0000-4000-8000-000000000001
      location: westeurope
      identityRef: { kind: AzureClusterIdentity, name: ops }
      additionalTags: { team: platform }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata:
  name: standard
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          controllerManager:
            extraArgs:
              - { name: cloud-provider, value: external }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: standard-worker
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs:
            - { name: cloud-provider, value: external }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata:
  name: standard-machine
spec:
  template:
    spec:
      vmSize: Standard_D4s_v5
      osDisk:
        osType: Linux
        diskSizeGB: 128
---
# The first release stores these mistakes without a word.
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: { name: misspelt }
spec:
  template:
    spec:
      vmSize: Standard_D2s_v5
      vmSzie: Standard_D4s_v5
      osDisk: { osType: Linux, diskSizeGB: lots }
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: classless }
spec:
  infrastructureRef:
    { apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: classless }
  controlPlaneRef:
    {
      apiVersion: controlplane.cluster.x-k8s.io/v1beta1,
      kind: KubeadmControlPlane,
      name: classless,
    }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureCluster
metadata: { name: classless }
spec:
  subscriptionID: 00000000-0000-4000-8000-000000000001
  location: northeurope
  identityRef: { kind: AzureClusterIdentity, name: ops }
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta1
kind: KubeadmControlPlane
metadata: { name: classless }
spec:
  replicas: 3
  version: v1.34.1
  kubeadmConfigSpec: {}
  machineTemplate:
    infrastructureRef:
      {
        apiVersion: infrastructure.cluster.x-k8s.io/v1beta1,
        kind: AzureMachineTemplate,
        name: classless,
      }
---
apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: { name: classless }
spec:
  clusterName: classless
  replicas: 2
  selector: { matchLabels: {} }
  template:
    spec:
      clusterName: classless
      version: v1.34.1
      bootstrap:
        configRef:
          {
            apiVersion: bootstrap.cluster.x-k8s.io/v1beta1,
            kind: KubeadmConfigTemplate,
            name: classless,
          }
      infrastructureRef:
        {
          apiVersion: infrastructure.cluster.x-k8s.io/v1beta1,
          kind: AzureMachineTemplate,
          name: classless,
        }
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta1
kind: KubeadmConfigTemplate
metadata: { name: classless }
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: { cloud-provider: external }
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: AzureMachineTemplate
metadata: { name: classless }
spec:
  template:
    spec:
      vmSize: Standard_D2s_v5
      osDisk: { osType: Linux, diskSizeGB: 128 }
