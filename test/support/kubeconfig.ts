import { stringify } from "yaml";

export const KUBE_HOST = "kube.test:6443";
export const KUBE_TOKEN = "the-workload-token";

export function kubeconfigFor(cluster: object = {}, user: object = { token: KUBE_TOKEN }) {
  return stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": "main",
    contexts: [{ name: "main", context: { cluster: "cluster", user: "user" } }],
    clusters: [{ name: "cluster", cluster: { server: `https://${KUBE_HOST}`, ...cluster } }],
    users: [{ name: "user", user }],
  });
}

/** The Secret, and the WorkloadCluster that names it. */
export function workloadCluster(kubeconfig = kubeconfigFor(), spec: object = {}, name = "default") {
  const metadata = { name, namespace: "default" };
  const secretName = `${name}-kubeconfig`;
  return [
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { ...metadata, name: secretName },
      stringData: { kubeconfig },
    },
    {
      apiVersion: "slipway.dev/v1alpha1",
      kind: "WorkloadCluster",
      metadata,
      spec: { kubeconfigSecretRef: { name: secretName }, ...spec },
    },
  ] as const;
}
