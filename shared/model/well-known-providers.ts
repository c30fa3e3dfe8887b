const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";
const CONTROL_PLANE = "controlplane.cluster.x-k8s.io";
const BOOTSTRAP = "bootstrap.cluster.x-k8s.io";
const BETAS = ["v1beta1", "v1beta2"];

/** Each kind also stands for its template. */
const PROVIDERS: [group: string, versions: string[], kinds: string[]][] = [
  [INFRASTRUCTURE, BETAS, ["DockerCluster", "DockerMachine", "DockerMachinePool"]],
  [INFRASTRUCTURE, BETAS, ["DevCluster", "DevMachine", "DevMachinePool"]],
  [INFRASTRUCTURE, ["v1beta1"], ["AzureMachine", "AzureMachinePool"]],
  [
    INFRASTRUCTURE,
    ["v1beta1"],
    ["AzureManagedCluster", "AzureManagedControlPlane", "AzureManagedMachinePool"],
  ],
  [
    INFRASTRUCTURE,
    ["v1beta1", "v1alpha1"],
    ["AzureASOManagedCluster", "AzureASOManagedControlPlane", "AzureASOManagedMachinePool"],
  ],
  [CONTROL_PLANE, BETAS, ["RKE2ControlPlane", "KThreesControlPlane", "K0sControlPlane"]],
  [CONTROL_PLANE, BETAS, ["K0smotronControlPlane"]],
  [CONTROL_PLANE, ["v1alpha3"], ["TalosControlPlane"]],
  [CONTROL_PLANE, ["v1alpha1"], ["KamajiControlPlane"]],
  [BOOTSTRAP, BETAS, ["RKE2Config", "KThreesConfig", "K0sWorkerConfig"]],
  [BOOTSTRAP, ["v1alpha3"], ["TalosConfig"]],
];

/** kubectl sends no kind that discovery lacks, so these are listed before any is stored. */
export const WELL_KNOWN_TYPES = PROVIDERS.flatMap(([group, versions, kinds]) =>
  kinds
    .flatMap((kind) => [kind, `${kind}Template`])
    .flatMap((kind) => versions.map((version) => ({ group, kind, version }))),
);
