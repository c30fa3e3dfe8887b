const ARGO = "argoproj.io/v1alpha1";

/** The kinds that the console reads, and where the API serves them. */
const SERVED = {
  AzureCluster: ["infrastructure.cluster.x-k8s.io/v1beta1", "azureclusters"],
  Cluster: ["cluster.x-k8s.io/v1beta1", "clusters"],
  Infrastructure: ["extensions.gardener.cloud/v1alpha1", "infrastructures"],
  Rollout: [ARGO, "rollouts"],
  AnalysisRun: [ARGO, "analysisruns"],
} as const;

export const FLEET_KINDS = ["AzureCluster", "Cluster", "Infrastructure", "Rollout"] as const;
export type FleetKind = (typeof FLEET_KINDS)[number];

export interface Target {
  kind: FleetKind;
  namespace: string;
  name: string;
}

/** The empty namespace stands for all of them. */
export function listPath(kind: keyof typeof SERVED, namespace: string): string {
  const [apiVersion, plural] = SERVED[kind];
  const scope = namespace && `/namespaces/${encodeURIComponent(namespace)}`;
  return `/apis/${apiVersion}${scope}/${plural}`;
}

export function objectPath({ kind, namespace, name }: Target): string {
  return `${listPath(kind, namespace)}/${encodeURIComponent(name)}`;
}

/** No such name can lead a request to another path, as `..` would. */
export function isName(text: string): boolean {
  return /^[a-z\d][a-z\d.-]{0,252}$/.test(text);
}
