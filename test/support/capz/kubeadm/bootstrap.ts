import { createHash, createPublicKey } from "node:crypto";
import { stringify } from "yaml";
import { succeed, type Kube } from "./cloud.ts";
import type { Site } from "./site.ts";

// What Cluster API's bootstrap controller does, for kubeadm's v1beta4.

export type Role = "init" | "control-plane" | "worker";
type Spec = ReturnType<typeof JSON.parse>;

const PKI = { ca: "ca", etcd: "etcd/ca", proxy: "front-proxy-ca", sa: "sa" } as const;

/** A KubeadmConfig's spec once the controller has written to it. A join's has its token. */
export function configSpecOf(site: Site, given: Spec, role: Role, machine: string): Spec {
  const { initConfiguration, joinConfiguration, ...spec } = structuredClone(given);
  const endpoint = `${site.admin.host}:${site.admin.port}`;
  if (role === "init") {
    const clusterConfiguration = { ...spec.clusterConfiguration, controlPlaneEndpoint: endpoint };
    return { ...spec, clusterConfiguration, initConfiguration };
  }
  const der = createPublicKey(site.authorities.ca.cert).export({ type: "spki", format: "der" });
  const token = hex(machine).replace(/^(.{6})(.{16}).*/, "$1.$2");
  const bootstrapToken = {
    token,
    apiServerEndpoint: endpoint,
    caCertHashes: [`sha256:${hex(der)}`],
  };
  const joins = { ...joinConfiguration, discovery: { bootstrapToken } };
  if (role === "control-plane") joins.controlPlane ??= {};
  return { ...spec, joinConfiguration: joins };
}

export function cloudConfigOf(site: Site, spec: Spec, role: Role, version: string) {
  const files = (spec.files ?? []).map(({ contentFrom, ...file }: Spec) => {
    const { name, key } = contentFrom?.secret ?? {};
    const secret = site.objects.find(
      (each) => each.kind === "Secret" && each.metadata.name === name,
    );
    return secret ? { ...file, content: atob((secret["data"] as Spec)[key]) } : file;
  });
  const pki = Object.entries(PKI).flatMap(([purpose, file]) => {
    const { cert, key } = site.authorities[purpose as keyof typeof PKI];
    return [
      { path: `/etc/kubernetes/pki/${file}.${purpose === "sa" ? "pub" : "crt"}`, content: cert },
      { path: `/etc/kubernetes/pki/${file}.key`, content: key },
    ];
  });
  const path = `/run/kubeadm/kubeadm${role === "init" ? "" : "-join-config"}.yaml`;
  const content = documentsOf(site, spec, role, version)
    .map((fields) => ({ apiVersion: "kubeadm.k8s.io/v1beta4", ...fields }))
    .map((document) => stringify(document, { version: "1.1", singleQuote: true, lineWidth: 0 }))
    .join("---\n");
  const config = {
    write_files: [...(role === "worker" ? [] : pki), ...files, { path, content }],
    runcmd: [`kubeadm ${role === "init" ? "init" : "join"} --config ${path}`],
  };
  return `## template: jinja\n#cloud-config\n\n${stringify(config, { version: "1.1", blockQuote: "literal" })}`;
}

function documentsOf({ network }: Site, spec: Spec, role: Role, version: string) {
  const { timeouts: _, ...node } = spec.joinConfiguration ?? spec.initConfiguration ?? {};
  if (role !== "init") return [{ kind: "JoinConfiguration", ...node }];
  const cluster = {
    kind: "ClusterConfiguration",
    ...spec.clusterConfiguration,
    clusterName: network.cluster.metadata.name,
    kubernetesVersion: version,
    networking: { podSubnet: "192.168.0.0/16" },
  };
  return [cluster, { kind: "InitConfiguration", ...node }];
}

/** Returns what the token's expiry does later. */
export async function placeToken(kube: Kube, token: string) {
  const [id = "", secret = ""] = token.split(".");
  const values = {
    "token-id": id,
    "token-secret": secret,
    "usage-bootstrap-signing": "true",
    "usage-bootstrap-authentication": "true",
    "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
  };
  const path = "/api/v1/namespaces/kube-system/secrets";
  await succeed(kube, "POST", path, {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: `bootstrap-token-${id}` },
    type: "bootstrap.kubernetes.io/token",
    data: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)])),
  });
  return () => succeed(kube, "DELETE", `${path}/bootstrap-token-${id}`);
}

function hex(data: string | Buffer) {
  return createHash("sha256").update(data).digest("hex");
}
