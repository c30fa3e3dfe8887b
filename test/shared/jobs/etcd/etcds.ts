export const ROLE = { "gardener.cloud/role": "controlplane" };

export function etcd(name: string, status: object = {}, metadata: object = {}) {
  return {
    metadata: { name, generation: 3, labels: ROLE, ...metadata },
    status: { observedGeneration: 3, ready: true, ...status },
  };
}

export function readiness(spec: object = {}, name = "etcd") {
  return {
    apiVersion: "slipway.dev/v1alpha1",
    kind: "EtcdReadiness",
    metadata: { name, namespace: "default" },
    spec: { workloadClusterRef: { name: "default" }, namespace: "shoot--a--b", ...spec },
  };
}
