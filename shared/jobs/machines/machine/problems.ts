import { isDeepStrictEqual } from "node:util";
import { Blocked } from "../../../engine/blocked.ts";
import { fieldProblems } from "../../../model/admission/field-problems.ts";
import { isLabelWord, isQualifiedName } from "../../../model/admission/metadata.ts";
import { versionOf } from "../../../model/cluster-api/conversion.ts";
import { isKubernetesVersion } from "../../../model/cluster-api/kubernetes-version.ts";
import { storedKind } from "../../../model/cluster-api/stored-kinds.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { Versioning } from "../../../model/kind.ts";
import { groupOf, type Manifest } from "../../../model/object.ts";
import { formatProblem, under, type Problem } from "../../../model/problem.ts";
import { firstFew } from "../../../runtime/first-few.ts";
import { machineVersioning } from "./conversion.ts";
import { readMachineSpec } from "./model.ts";
import { UNINITIALIZED_TAINT } from "./node-patch.ts";

/** Fields of v1beta1 that have no place in v1beta2, and stay when an object is edited through it. */
const UNCONVERTED =
  /Ref\.(apiVersion|namespace)$|^spec\.(progressDeadlineSeconds|revisionHistoryLimit)$/;
const FIXED_FIELDS = ["clusterName", "infrastructureRef.name", "bootstrap.configRef.name"];

/** All that keeps Slipway from acting on a Machine. `previous` is the object that it replaces. */
export function machineProblems(machine: Manifest, previous?: Manifest): Problem[] {
  const faults = shapeProblems(machine, machineVersioning);
  if (faults.length > 0) return faults;
  return [
    ...under(["spec"], specProblems(machine["spec"], machine, "")),
    ...changedFields(machine, previous, FIXED_FIELDS),
  ];
}

/** Unknown and mistyped fields. */
export function shapeProblems(object: Manifest, versioning: Versioning): Problem[] {
  if (object["spec"] === undefined) return [{ path: ["spec"], message: "is required" }];
  const other = versionOf(object) === "v1beta1" ? "v1beta2" : "v1beta1";
  const kind = { ...storedKind(object.kind), versioning };
  return fieldProblems(kind, object, versioning.convert(object, other)).filter(
    ({ path, message }) =>
      !(UNCONVERTED.test(path.join(".")) && message.startsWith("unknown field")),
  );
}

/** The rules of a Machine's spec, in either version. In a template, references name templates. */
export function* specProblems(
  spec: unknown,
  holder: Manifest,
  suffix: "" | "Template",
): Generator<Problem> {
  const references = [
    ["infrastructureRef", "infrastructure", `AzureMachine${suffix}`],
    ["bootstrap.configRef", "bootstrap", `KubeadmConfig${suffix}`],
  ] as const;
  for (const [field, provider, kind] of references) {
    const problems = referenceProblems(valueAt(spec, field), holder, provider, kind);
    yield* under(field.split("."), problems);
  }
  const { version, dataSecretName, settings } = readMachineSpec(spec, "");
  if (!valueAt(spec, "bootstrap.configRef") && !dataSecretName) {
    yield { path: ["bootstrap"], message: "needs configRef, or dataSecretName for your own data" };
  }
  if (version !== undefined && !isKubernetesVersion(version)) {
    yield { path: ["version"], message: "must be a Kubernetes version, such as v1.33.4" };
  }
  for (const [index, taint] of (settings.taints ?? []).entries()) {
    const message = taintProblem(taint);
    if (message) yield { path: ["taints", index], message };
  }
}

export function changedFields(
  object: Manifest,
  previous: Manifest | undefined,
  fields: string[],
): Problem[] {
  return fields.flatMap((field) => {
    const [was, is] = [previous, object].map((each) => valueAt(each, `spec.${field}`));
    if (was === undefined || isDeepStrictEqual(was, is)) return [];
    const message = `cannot be changed from ${JSON.stringify(was)}; make a new ${object.kind} instead`;
    return { path: ["spec", ...field.split(".")], message };
  });
}

export function requireNoProblems(problems: Problem[]): void {
  if (problems.length === 0) return;
  throw new Blocked("InvalidSpec", firstFew(problems.map(formatProblem), 5).join("; "));
}

function* referenceProblems(
  reference: unknown,
  { metadata }: Manifest,
  provider: string,
  kind: string,
): Generator<Problem> {
  if (!reference) return;
  const text = (field: string): string | undefined => textAt(reference, field);
  const group = `${provider}.cluster.x-k8s.io`;
  if (text("kind") !== kind) {
    const message = `is ${text("kind")}, but Slipway's only ${provider} provider takes ${kind}; use that, or leave this Cluster's machines to another provider`;
    yield { path: ["kind"], message };
  } else if ((text("apiGroup") ?? groupOf(text("apiVersion") ?? "")) !== group) {
    const field = text("apiGroup") ? "apiGroup" : "apiVersion";
    yield { path: [field], message: `must name the group ${group}` };
  }
  if ((text("namespace") ?? metadata.namespace) !== metadata.namespace) {
    yield { path: ["namespace"], message: `must be ${metadata.namespace}, or be left out` };
  }
}

function taintProblem({ key, value }: { key: string; value?: unknown }): string | undefined {
  if (!isQualifiedName(key)) return `${JSON.stringify(key)} cannot be a taint's key`;
  if (typeof value === "string" && value !== "" && !isLabelWord(value)) {
    return `${JSON.stringify(value)} cannot be a taint's value`;
  }
  const isReserved =
    key === UNINITIALIZED_TAINT ||
    (/^node\.(cloudprovider\.)?kubernetes\.io\//.test(key) && !key.endsWith("/out-of-service"));
  return isReserved ? `${key} is set and lifted by Kubernetes or by Slipway; remove it` : undefined;
}
