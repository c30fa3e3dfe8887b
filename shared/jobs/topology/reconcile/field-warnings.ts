import type { Admission } from "../../../model/admission/revise.ts";
import { formatProblem, type FieldPath } from "../../../model/problem.ts";
import { CLONED_FROM_GROUP_KIND, CLONED_FROM_NAME } from "../../../model/cluster-api/labels.ts";
import type { ConditionState } from "../checkpoint.ts";
import type { ClassModel } from "../model.ts";
import { firstFew } from "../../../runtime/first-few.ts";
import type { TopologyChanges } from "./changes.ts";

const MOST_SHOWN = 10;

/**
 * Each faulty field of the machine objects that a topology would store. The copies of one template
 * share their warnings, so each names the template, and any patch that writes to the field.
 */
export function fieldWarnings(
  { controlPlane, workers, clusterClass }: TopologyChanges,
  admission: Admission,
): string[] {
  const warnings = [...controlPlane.revisions, ...workers.revisions].flatMap(({ next }) => {
    const { name, annotations = {} } = next.metadata;
    const template = annotations[CLONED_FROM_NAME];
    const [templateKind = ""] = annotations[CLONED_FROM_GROUP_KIND]?.split(".") ?? [];
    const subject = template
      ? `the ${next.kind} made from template "${template}"`
      : `${next.kind} "${name}"`;
    return admission.fieldProblems(next).map((problem) => {
      const inTemplate =
        templateKind === next.kind ? problem.path : ["spec", "template", ...problem.path];
      const patches = patchesAt(clusterClass, templateKind, inTemplate);
      const hint = patches.length > 0 ? ` (see patch ${patches.join(", ")})` : "";
      return `in ${subject}, ${formatProblem(problem)}${hint}`;
    });
  });
  return [...new Set(warnings)];
}

export function fieldsCondition(warnings: string[]): ConditionState | undefined {
  if (warnings.length === 0) return undefined;
  const message = firstFew(warnings, MOST_SHOWN, ', which "slipway plan" lists').join("; ");
  return { status: "False", severity: "Warning", reason: "InvalidField", message };
}

/** The patches that write this field of this kind of template, or a field above or below it. */
function patchesAt({ patches }: ClassModel, kind: string, path: FieldPath): string[] {
  const overlaps = (pointer: string): boolean =>
    pointer
      .split("/")
      .slice(1, path.length + 1)
      .every((step, at) => typeof path[at] === "number" || step === path[at]);
  return patches
    .filter(({ definitions = [] }) =>
      definitions.some(
        ({ selector, jsonPatches }) =>
          selector.kind === kind && jsonPatches.some((operation) => overlaps(operation.path)),
      ),
    )
    .map(({ name }) => `"${name}"`);
}
