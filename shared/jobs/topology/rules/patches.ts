import type { FieldPath, Problem } from "../../../model/problem.ts";
import type { ClassSpec } from "../schema/class.ts";
import type { PatchSpec } from "../schema/patch.ts";
import { templateUses, type TemplateUse } from "./class-templates.ts";
import { templateProblems } from "./go-templates.ts";
import { operationProblems } from "./operation.ts";
import { reservedFieldAt, reservedFieldMessage } from "./reserved-fields.ts";
import { duplicateProblems } from "./duplicates.ts";
import { selectorProblems } from "./selector.ts";

const PATH = ["spec", "patches"];

export function* patchProblems(spec: ClassSpec): Iterable<Problem> {
  yield* duplicateProblems(PATH, spec.patches, "name");
  const uses = templateUses(spec);
  const variables = new Set(spec.variables?.map(({ name }) => name));
  const { kind } = spec.controlPlane.templateRef;
  for (const [index, patch] of (spec.patches ?? []).entries()) {
    for (const { path, message } of problemsIn(patch, uses, variables, kind)) {
      yield { path: [...PATH, index, ...path], message: `in patch "${patch.name}": ${message}` };
    }
  }
}

function* problemsIn(
  { enabledIf, definitions = [], external }: PatchSpec,
  uses: readonly TemplateUse[],
  variables: ReadonlySet<string>,
  controlPlaneKind: string,
): Iterable<Problem> {
  if (external) {
    yield {
      path: ["external"],
      message:
        "external patches are not supported, since Slipway calls no runtime extensions; write it as definitions",
    };
  } else if (definitions.length === 0) {
    yield { path: ["definitions"], message: "needs at least one definition" };
  }
  yield* templateProblems(enabledIf, ["enabledIf"]);
  for (const [index, { selector, jsonPatches }] of definitions.entries()) {
    yield* selectorProblems(selector, uses, ["definitions", index, "selector"]);
    const isControlPlane = selector.kind === controlPlaneKind;
    for (const [step, operation] of jsonPatches.entries()) {
      const path: FieldPath = ["definitions", index, "jsonPatches", step];
      yield* operationProblems(operation, variables, path);
      const reserved = isControlPlane && reservedFieldAt(operation.path);
      if (reserved) yield { path: [...path, "path"], message: reservedFieldMessage(reserved) };
      yield* templateProblems(operation.valueFrom?.template, [...path, "valueFrom", "template"]);
    }
  }
}
