import { DELETION_POLICIES, DELETION_POLICY } from "../../model/annotations.ts";
import { READY_COLUMNS } from "../../model/condition-columns.ts";
import { conditionsOf } from "../../model/condition.ts";
import type { Kind, Completion } from "../../model/kind.ts";
import type { Manifest, StoredObject } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { opaqueKind } from "../../model/provider-kinds.ts";
import { SKIP_MACHINE_CHECK } from "../../model/skip-machine-check.ts";
import { expectsState, OPERATION, operationOf } from "./annotations.ts";
import { changeProblems, replacementWarnings, withMigratedZone } from "./changes.ts";
import { secretKey } from "./credentials.ts";
import { GARDENER_GROUP, infrastructureSchema, type InfrastructureContent } from "./schema.ts";
import { infrastructureStatusSchema, statusOf } from "./status-schema.ts";
import { unusedSkus } from "./unused-fields.ts";
import { specProblems } from "./validate.ts";

export const FINALIZER = "slipway.dev/network";

export const infrastructureKind: Kind<InfrastructureContent> = {
  group: GARDENER_GROUP,
  versions: ["v1alpha1"],
  kind: "Infrastructure",
  plural: "infrastructures",
  shortNames: ["infra"],
  namespaced: true,
  finalizer: FINALIZER,
  schema: infrastructureSchema,
  status: infrastructureStatusSchema,
  suppliedStatus: (object) => (expectsState(object) ? ["state"] : []),
  annotations: { [DELETION_POLICY]: DELETION_POLICIES, [SKIP_MACHINE_CHECK]: ["true", "false"] },
  columns: [
    ...READY_COLUMNS,
    {
      name: "Region",
      description: "The Azure region.",
      jsonPath: ".spec.region",
      value: ({ spec }) => spec.region,
    },
    {
      name: "Operation",
      description: "The type of the latest operation.",
      value: (object) => statusOf(object).lastOperation?.type,
    },
  ],

  defaults: withMigratedZone,
  validate(infrastructure, previous) {
    const { metadata, spec } = infrastructure;
    const problems = [...specProblems(infrastructure)];
    if (previous && problems.length === 0)
      problems.push(...changeProblems(infrastructure, previous));
    const unused = (["sshPublicKey", "class"] as const)
      .filter((field) => spec[field] !== undefined)
      .map((field) => ({ path: ["spec", field], message: "is stored only: no network needs it" }));
    const gardenerFinalizers = (metadata.finalizers ?? []).flatMap((finalizer, index) => {
      const message = `${finalizer} is Gardener's, and nothing here removes it, so a deletion would never end; remove it`;
      const path = ["metadata", "finalizers", index];
      return finalizer.startsWith(`${GARDENER_GROUP}/`) ? { path, message } : [];
    });
    return {
      problems,
      warnings: [
        ...unused,
        ...unusedSkus(infrastructure),
        ...gardenerFinalizers,
        ...(previous ? replacementWarnings(infrastructure, previous) : []),
        ...needlessRestore(infrastructure, previous),
      ],
    };
  },

  privilege: (object) =>
    secretKey(object).namespace === object.metadata.namespace
      ? undefined
      : "spec.secretRef names another namespace's credentials, so writing this Infrastructure",

  references(object) {
    const name = object.metadata.namespace ?? "";
    return [
      { target: secretKey(object), watches: true, protects: true },
      { target: { group: "", kind: "Namespace", namespace: "", name }, protects: true },
    ];
  },
  completion: completionOf,
};

/** Gardener's description of a shoot to its extensions, which comes in the same files. */
export const gardenerClusterKind: Kind = {
  ...opaqueKind(
    { group: GARDENER_GROUP, versions: ["v1alpha1"], kind: "Cluster" },
    "reads nothing from Gardener's Cluster but the shoot's annotation for outbound access",
  ),
  namespaced: false,
};

/** Warns when an export is applied again with its restore annotation and its outdated state. */
function needlessRestore(next: Manifest, previous: StoredObject | undefined): Problem[] {
  if (operationOf(next) !== "restore" || !previous || operationOf(previous)) return [];
  const { providerStatus, lastOperation } = statusOf(previous);
  if (!providerStatus || lastOperation?.type === "Migrate") return [];
  const message =
    "this object already has its network, so state that does not fit is ignored; remove this annotation and the status from the manifest";
  return [{ path: ["metadata", "annotations", OPERATION], message }];
}

/** An operation is complete once it succeeds and its annotation is gone, even if Ready is False. */
function completionOf(object: StoredObject): Completion {
  const ready = conditionsOf(object).find(({ type, observedGeneration }) => {
    return type === "Ready" && observedGeneration === object.metadata.generation;
  });
  if (!ready) return { state: "waiting", reason: "Waiting", message: "no run has reported yet" };
  const { reason, message, severity } = ready;
  if (severity === "Error") return { state: "failed", reason, message };
  const isDone = statusOf(object).lastOperation?.state === "Succeeded" && !operationOf(object);
  return { state: isDone ? "done" : "waiting", reason, message };
}
