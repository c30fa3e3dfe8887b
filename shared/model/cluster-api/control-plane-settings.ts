import { createHash } from "node:crypto";
import { isJsonObject, type JsonObject } from "../json/merge-patch.ts";

/** On each Machine: the Settings that it was made with, apart from the version, as JSON. */
export const SETTINGS = "controlplane.slipway.dev/settings";

/** What decides whether a Machine is like the one that the control plane would make now. */
export interface Settings {
  version: string;
  /** A digest of `clusterConfiguration`, which all Machines must share. */
  cluster: string;
  /** A digest of the other kubeadm settings that leave a trace on a machine which has joined. */
  machine: string;
  /** The AzureMachineTemplate's name. */
  template: string;
  /** A digest of all that could keep a machine from starting, the template's content included. */
  boot: string;
}

// Machines store these digests, so any change to how they are made would replace every Machine.
// Paths are below kubeadmConfigSpec, and leave out the positions in lists.

/** Replacing a Machine that has joined would change nothing about these. */
const IGNORED = new Set([
  // A replacement joins, and never reads this.
  "initConfiguration",
  // Only for the minutes in which kubeadm runs.
  "verbosity",
  "useExperimentalRetryJoin",
  "clusterConfiguration.apiServer.timeoutForControlPlane",
  "joinConfiguration.discovery",
  "joinConfiguration.timeouts",
  "joinConfiguration.nodeRegistration.ignorePreflightErrors",
  "joinConfiguration.nodeRegistration.imagePullPolicy",
  "joinConfiguration.nodeRegistration.imagePullSerial",
  // Changed in the running cluster.
  "clusterConfiguration.dns",
  // Fixed when the cluster is initialised, or taken from elsewhere in v1beta2.
  "clusterConfiguration.caCertificateValidityPeriodDays",
  "clusterConfiguration.clusterName",
  "clusterConfiguration.controlPlaneEndpoint",
  "clusterConfiguration.kubernetesVersion",
  "clusterConfiguration.networking",
  "clusterConfiguration.apiVersion",
  "clusterConfiguration.kind",
  "joinConfiguration.apiVersion",
  "joinConfiguration.kind",
]);

/** What kubeadm and cloud-init assume where nothing is given. */
const DEFAULTS = new Map<string, unknown>([
  ["format", "cloud-config"],
  ["files.append", false],
  ["files.contentFormat", "Raw"],
  ["files.owner", "root:root"],
  ["files.permissions", "0644"],
  ["users.inactive", false],
  ["users.lockPassword", true],
  ["diskSetup.partitions.overwrite", false],
  ["diskSetup.filesystems.overwrite", false],
  ["clusterConfiguration.certificatesDir", "/etc/kubernetes/pki"],
  ["clusterConfiguration.certificateValidityPeriodDays", 365],
  ["clusterConfiguration.encryptionAlgorithm", "RSA-2048"],
  ["clusterConfiguration.imageRepository", "registry.k8s.io"],
  ["clusterConfiguration.etcd.local.dataDir", "/var/lib/etcd"],
  ["clusterConfiguration.apiServer.extraVolumes.readOnly", false],
  ["clusterConfiguration.controllerManager.extraVolumes.readOnly", false],
  ["clusterConfiguration.scheduler.extraVolumes.readOnly", false],
  ["joinConfiguration.caCertPath", "/etc/kubernetes/pki/ca.crt"],
  ["joinConfiguration.controlPlane.localAPIEndpoint.bindPort", 6443],
  ["joinConfiguration.nodeRegistration.criSocket", "unix:///var/run/containerd/containerd.sock"],
]);

/** An empty list here asks for a Node without the control plane's taint. */
const TAINTS = "joinConfiguration.nodeRegistration.taints";

/** The same settings give the same `cluster` and `machine` in both API versions. */
export function settingsOf(
  version: string,
  kubeadm: JsonObject,
  template: { name: string; spec?: unknown },
): Settings {
  const { clusterConfiguration, ...rest } = kubeadm;
  return {
    version,
    cluster: digest(canonical(clusterConfiguration, "clusterConfiguration")),
    machine: digest(canonical(rest, "")),
    template: template.name,
    boot: digest([kubeadm, template.spec]),
  };
}

function digest(value: unknown): string {
  const text = JSON.stringify(value ?? {}, (_, each: unknown) =>
    isJsonObject(each) ? Object.fromEntries(Object.entries(each).toSorted(byName)) : each,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Without what is ignored, empty or a default, and with flags as pairs. */
function canonical(value: unknown, path: string): unknown {
  if (IGNORED.has(path) || value === DEFAULTS.get(path)) return undefined;
  if (/extraArgs$/i.test(path)) return flagsIn(value);
  if (Array.isArray(value)) {
    const items = value.map((item) => canonical(item, path));
    return items.length > 0 || path === TAINTS ? items : undefined;
  }
  if (!isJsonObject(value)) return value === "" || value === 0 ? undefined : value;
  const fields = Object.entries(value)
    .map(([key, field]) => [key, canonical(field, path ? `${path}.${key}` : key)])
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

/** A flag that is repeated keeps its order, since the last one may win. */
function flagsIn(flags: unknown): unknown {
  const pairs = Array.isArray(flags)
    ? flags.filter(isJsonObject).map(({ name, value }): Pair => [String(name), value])
    : Object.entries(isJsonObject(flags) ? flags : {});
  return pairs.length > 0 ? pairs.toSorted(byName) : undefined;
}

type Pair = [name: string, value: unknown];

/** By code unit, which no locale can change. */
function byName([a]: Pair, [b]: Pair): number {
  return Number(a > b) - Number(a < b);
}
