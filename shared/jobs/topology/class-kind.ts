import type { ManagedKind } from "../../engine/pipeline.ts";
import { groupOf, type ObjectKey } from "../../model/object.ts";
import { reportedStatus } from "../../model/reported-status.ts";
import type { ClassModel, TemplateRef } from "./model.ts";
import { classEditProblems } from "./rules/class-in-use.ts";
import { validateClass } from "./rules/class.ts";
import { builtinFindings } from "./rules/template-builtins.ts";
import { CLASS_MOVES, classSchemas, classVersioning } from "./schema/class.ts";
import { canonical, VERSIONS } from "../../model/cluster-api/conversion.ts";
import { readClass } from "./schema/read-class.ts";
import { statusWithOriginals } from "./variables/kept-defaults.ts";

export { readClass };

export const classKind: ManagedKind<unknown> = {
  group: "cluster.x-k8s.io",
  versions: VERSIONS,
  kind: "ClusterClass",
  plural: "clusterclasses",
  shortNames: ["cc"],
  namespaced: true,
  schema: classSchemas.v1beta1,
  versioning: classVersioning,
  columns: [
    {
      name: "Infrastructure",
      description: "The kind of its infrastructure template.",
      value: (object) => readClass(object).infrastructure.template.kind,
    },
    {
      name: "Control-Plane",
      description: "The kind of its control plane template.",
      value: (object) => readClass(object).controlPlane.template.kind,
    },
    {
      name: "Workers",
      description: "Its classes of MachineDeployment.",
      value: (object) =>
        readClass(object)
          .deployments.map((each) => each.class)
          .join(",") || undefined,
    },
    {
      name: "Variables",
      description: "What a cluster may set.",
      priority: 1,
      value: (object) =>
        readClass(object)
          .variables.map(({ name }) => name)
          .join(",") || undefined,
    },
  ],
  status: reportedStatus,
  defaults: (object) => canonical(CLASS_MOVES, object),
  validate(object, previous) {
    const findings = [validateClass(object), builtinFindings(object, previous)];
    return {
      problems: findings.flatMap(({ problems }) => problems),
      warnings: findings.flatMap(({ warnings }) => warnings),
    };
  },
  references: (object) =>
    templateKeys(readClass(object)).map((target) => ({ target, watches: true, protects: true })),
  relaysChanges: true,
  conflicts: classEditProblems,
  statusAfter: statusWithOriginals,
};

export function templateKey({ namespace }: ClassModel, ref: TemplateRef): ObjectKey {
  return { group: groupOf(ref.apiVersion), kind: ref.kind, namespace, name: ref.name };
}

/** The keys of all the templates that a class refers to, without duplicates. */
export function templateKeys(clusterClass: ClassModel): ObjectKey[] {
  const { infrastructure, controlPlane, deployments } = clusterClass;
  const keys = [
    infrastructure.template,
    controlPlane.template,
    ...(controlPlane.machineTemplate ? [controlPlane.machineTemplate] : []),
    ...deployments.flatMap((each) => [each.bootstrapTemplate, each.machineTemplate]),
  ].map((ref) => templateKey(clusterClass, ref));
  return [...new Map(keys.map((key) => [JSON.stringify(key), key])).values()];
}
