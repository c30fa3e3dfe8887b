import { hasReached, isKubernetesVersion } from "../../../model/cluster-api/kubernetes-version.ts";
import type { Findings } from "../../../model/kind.ts";
import { under, type FieldPath, type Problem } from "../../../model/problem.ts";
import { hostProblems, WINDOWS } from "./host-problems.ts";
import { readsV1beta4 } from "./kubeadm-documents.ts";
import { argumentList, parseSpec, type Arguments, type ConfigSpec } from "./spec.ts";

/** What is known of the machines that a spec is for. A template alone tells neither. */
export interface Use {
  role?: "control-plane" | "worker" | undefined;
  /** Their Kubernetes version. */
  version?: string | undefined;
}

const HOLDS_TOKEN =
  "would show a token to everyone who may read this object; remove it, and Slipway makes one for each machine";
/** A statement, or braces escaped as a string. */
const JINJA = /\{%[-+]? *(raw|if|for|set)\b|\{\{ *['"]\{[{%#]/;
const NEEDS_V1BETA4 = "needs Kubernetes v1.31 or later; remove it, or raise the version";
const NOT_FOR_WORKERS = "has no effect on a worker; set it on the KubeadmControlPlane";

/**
 * Checks the spec of a KubeadmConfig, or what a template or a control plane holds as one. Paths
 * start inside that spec. `apiVersion` is that of the object around it.
 */
export function bootstrapFindings(given: unknown, apiVersion: string, use: Use = {}): Findings {
  const { spec, problems } = parseSpec(given, apiVersion);
  if (!spec) return { problems, warnings: [] };
  const unused = (["clusterConfiguration", "initConfiguration"] as const).filter(
    (field) => use.role === "worker" && isSet(spec[field]),
  );
  return {
    problems: specProblems(spec, use),
    warnings: [
      ...unused.map((field) => ({ path: [field], message: NOT_FOR_WORKERS })),
      ...jinjaWarnings(spec),
    ],
  };
}

/** Under Cluster API the VM runs these, so a manifest that was written for it would change meaning. */
function* jinjaWarnings(spec: ConfigSpec): Iterable<Problem> {
  const message =
    "has Jinja, which is not run: the VM gets it as it stands. Braces need no escaping, so remove it";
  for (const [index, { content = "" }] of (spec.files ?? []).entries()) {
    if (JINJA.test(content)) yield { path: ["files", index, "content"], message };
  }
  for (const field of ["bootCommands", "preKubeadmCommands", "postKubeadmCommands"] as const) {
    for (const [index, command] of (spec[field] ?? []).entries()) {
      if (JINJA.test(command)) yield { path: [field, index], message };
    }
  }
}

export function specProblems(spec: ConfigSpec, { role, version = "" }: Use): Problem[] {
  return [
    ...unsupported(spec),
    ...hostProblems(spec),
    ...under(["joinConfiguration"], joinProblems(spec, role)),
    ...rangeProblems(spec),
    ...(isKubernetesVersion(version) ? versionProblems(spec, version) : []),
  ];
}

function* unsupported(spec: ConfigSpec): Iterable<Problem> {
  const noIgnition =
    "Ignition is not supported; use cloud-config, with an image that has cloud-init";
  if (spec.format === "ignition") yield { path: ["format"], message: noIgnition };
  if (isSet(spec.ignition)) yield { path: ["ignition"], message: noIgnition };
  if (spec.useExperimentalRetryJoin) {
    const message = "is not supported, and Cluster API has dropped it; remove it";
    yield { path: ["useExperimentalRetryJoin"], message };
  }
  if (spec.clusterConfiguration?.etcd?.external) {
    const message =
      "an external etcd is not supported; remove it, and etcd runs on the control plane";
    yield { path: ["clusterConfiguration", "etcd", "external"], message };
  }
  if (spec.initConfiguration?.bootstrapTokens?.length) {
    yield { path: ["initConfiguration", "bootstrapTokens"], message: HOLDS_TOKEN };
  }
  for (const field of ["initConfiguration", "joinConfiguration"] as const) {
    if (!spec[field]?.nodeRegistration?.criSocket?.startsWith("npipe:")) continue;
    yield { path: [field, "nodeRegistration", "criSocket"], message: WINDOWS };
  }
}

function* joinProblems({ joinConfiguration }: ConfigSpec, role: Use["role"]): Iterable<Problem> {
  const { bootstrapToken, tlsBootstrapToken, file } = joinConfiguration?.discovery ?? {};
  if (bootstrapToken?.token) {
    yield { path: ["discovery", "bootstrapToken", "token"], message: HOLDS_TOKEN };
  }
  if (tlsBootstrapToken) yield { path: ["discovery", "tlsBootstrapToken"], message: HOLDS_TOKEN };
  if (file && isSet(bootstrapToken)) {
    yield { path: ["discovery", "file"], message: "cannot go with bootstrapToken; remove one" };
  }
  if (role === "worker" && joinConfiguration?.controlPlane) {
    const message = "only a KubeadmControlPlane's machines can join the control plane; remove it";
    yield { path: ["controlPlane"], message };
  }
}

function* rangeProblems(spec: ConfigSpec): Iterable<Problem> {
  const cluster = spec.clusterConfiguration;
  for (const [field, most] of [
    ["certificateValidityPeriodDays", 1095],
    ["caCertificateValidityPeriodDays", 36_500],
  ] as const) {
    const days = cluster?.[field] ?? 1;
    if (days >= 1 && days <= most) continue;
    yield { path: ["clusterConfiguration", field], message: `must be from 1 to ${most}` };
  }
  for (const [path, seconds] of timeoutsIn(spec)) {
    if (seconds < 0) yield { path, message: "must not be negative" };
  }
}

function* versionProblems(spec: ConfigSpec, version: string): Iterable<Problem> {
  const cluster = spec.clusterConfiguration;
  if (cluster?.encryptionAlgorithm === "ECDSA-P384" && !hasReached(version, "v1.34.0-0")) {
    const message = "ECDSA-P384 needs Kubernetes v1.34 or later; choose another";
    yield { path: ["clusterConfiguration", "encryptionAlgorithm"], message };
  }
  if (readsV1beta4(version)) return;
  for (const field of ["encryptionAlgorithm", "certificateValidityPeriodDays"] as const) {
    if (cluster?.[field]) yield { path: ["clusterConfiguration", field], message: NEEDS_V1BETA4 };
  }
  const components = [
    [["apiServer"], cluster?.apiServer],
    [["controllerManager"], cluster?.controllerManager],
    [["scheduler"], cluster?.scheduler],
    [["etcd", "local"], cluster?.etcd?.local],
  ] as const;
  for (const [steps, component] of components) {
    const path = ["clusterConfiguration", ...steps];
    if (component?.extraEnvs) yield { path: [...path, "extraEnvs"], message: NEEDS_V1BETA4 };
    yield* under([...path, "extraArgs"], repeatedArguments(component?.extraArgs));
  }
  for (const field of ["initConfiguration", "joinConfiguration"] as const) {
    const { imagePullSerial, kubeletExtraArgs } = spec[field]?.nodeRegistration ?? {};
    const path = [field, "nodeRegistration"];
    if (imagePullSerial !== undefined) {
      yield { path: [...path, "imagePullSerial"], message: NEEDS_V1BETA4 };
    }
    yield* under([...path, "kubeletExtraArgs"], repeatedArguments(kubeletExtraArgs));
  }
  for (const [path] of timeoutsIn(spec)) {
    const isDiscovery = path[0] === "joinConfiguration" && path[2] === "discoverySeconds";
    if (isDiscovery || path[2] === "controlPlaneComponentHealthCheckSeconds") continue;
    yield { path, message: NEEDS_V1BETA4 };
  }
}

function* repeatedArguments(args: Arguments): Iterable<Problem> {
  const names = (argumentList(args) ?? []).map(({ name }) => name);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) === index) continue;
    yield { path: [index, "name"], message: `repeating a flag ${NEEDS_V1BETA4}` };
  }
}

function* timeoutsIn(spec: ConfigSpec): Iterable<[FieldPath, number]> {
  for (const field of ["initConfiguration", "joinConfiguration"] as const) {
    for (const [name, seconds] of Object.entries(spec[field]?.timeouts ?? {})) {
      if (seconds !== undefined) yield [[field, "timeouts", name], seconds];
    }
  }
}

/** Go's clients write an unset block as `{}`, nested too. */
function isSet(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return value !== undefined;
  return Object.values(value).some(isSet);
}
