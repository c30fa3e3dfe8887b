import { posix } from "node:path";
import { Blocked } from "../../../engine/blocked.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import { FILES, PURPOSES, type Authorities } from "../secrets/authorities.ts";
import { caCertHashes } from "../secrets/certificates.ts";
import type { ClusterFacts } from "./cluster-facts.ts";
import { discoveryKubeconfig } from "./discovery-file.ts";
import { hostModules, unlessEmpty } from "./host-modules.ts";
import { initDocuments, joinDocument } from "./kubeadm-documents.ts";
import type { ConfigFile, ConfigSpec } from "./spec.ts";
import { yamlText } from "./yaml-text.ts";

/** What a machine does at its first boot. A worker is never handed the authorities' keys. */
export type Task =
  | { type: "init"; authorities: Authorities }
  | { type: "join-control-plane"; authorities: Authorities; token: string | undefined }
  | { type: "join"; ca: string; token: string | undefined };

/** Azure's limit on customData, before base64. */
const MAX_BYTES = 65_535;

const INIT_CONFIG = "/run/kubeadm/kubeadm.yaml";
const JOIN_CONFIG = "/run/kubeadm/kubeadm-join-config.yaml";
const SUCCESS = "/run/cluster-api/bootstrap-success.complete";

/** A machine's customData. The spec's contentFrom and passwdFrom must have been resolved. */
export function cloudConfig(spec: ConfigSpec, cluster: ClusterFacts, task: Task): string {
  const [verb, path] = task.type === "init" ? ["init", INIT_CONFIG] : ["join", JOIN_CONFIG];
  const verbosity = spec.verbosity === undefined ? "" : ` --v ${spec.verbosity}`;
  const documents = kubeadmDocuments(spec, cluster, task).map((each) => `---\n${yamlText(each)}`);
  const files = [
    ...(task.type === "join" ? [] : authorityFiles(spec, task.authorities)),
    ...(spec.files ?? []).map(userFile),
    ...(task.type === "init" ? [] : discoveryFiles(spec, cluster, caOf(task))),
    rootFile(path, "0640", documents.join("")),
    rootFile("/run/cluster-api/placeholder", "0640", "Creates the folder of the success file.\n"),
  ];
  const modules = {
    write_files: files,
    bootcmd: unlessEmpty(spec.bootCommands),
    runcmd: [
      ...(spec.preKubeadmCommands ?? []),
      `kubeadm ${verb} --config ${path}${verbosity} && echo success > ${SUCCESS}`,
      ...(spec.postKubeadmCommands ?? []),
    ],
    ...hostModules(spec),
  };
  const data = `## template: jinja\n#cloud-config\n\n${yamlText(modules)}`;
  if (Buffer.byteLength(data) > MAX_BYTES) throw tooLarge(data, spec);
  return data;
}

function kubeadmDocuments(spec: ConfigSpec, cluster: ClusterFacts, task: Task): JsonObject[] {
  if (task.type === "init") return initDocuments(spec, cluster);
  const options = {
    isControlPlane: task.type === "join-control-plane",
    token: task.token,
    caCertHashes: caCertHashes(caOf(task)),
  };
  return [joinDocument(spec, cluster, options)];
}

function caOf(task: Task): string {
  return task.type === "join" ? task.ca : task.authorities.ca.cert;
}

function authorityFiles(spec: ConfigSpec, authorities: Authorities): JsonObject[] {
  const folder = spec.clusterConfiguration?.certificatesDir || "/etc/kubernetes/pki";
  return PURPOSES.flatMap((purpose) => [
    rootFile(posix.join(folder, FILES[purpose].cert), "0640", authorities[purpose].cert),
    rootFile(posix.join(folder, FILES[purpose].key), "0600", authorities[purpose].key),
  ]);
}

function discoveryFiles(spec: ConfigSpec, { endpoint }: ClusterFacts, ca: string): JsonObject[] {
  const { kubeConfig, kubeConfigPath = "" } = spec.joinConfiguration?.discovery?.file ?? {};
  if (!kubeConfig) return [];
  return [
    rootFile(kubeConfigPath, "0640", yamlText(discoveryKubeconfig(kubeConfig, endpoint, ca))),
  ];
}

function rootFile(path: string, permissions: string, content: string): JsonObject {
  return { path, owner: "root:root", permissions, content };
}

function userFile({ path, owner, permissions, encoding, append, content }: ConfigFile): JsonObject {
  return { path, owner, permissions, encoding, append, content: content ?? "" };
}

function tooLarge(data: string, { files = [] }: ConfigSpec): Blocked {
  const sizes = files.map(({ path, content = "" }) => ({ path, size: Buffer.byteLength(content) }));
  const [largest] = sizes.toSorted((a, b) => b.size - a.size);
  const hint = largest ? ` (the largest file is ${largest.path}, with ${largest.size})` : "";
  return new Blocked(
    "DataTooLarge",
    `the bootstrap data has ${Buffer.byteLength(data)} bytes${hint}, and Azure takes ${MAX_BYTES}; compress files with encoding: gzip+base64, or fetch them in preKubeadmCommands`,
  );
}
