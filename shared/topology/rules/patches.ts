import type { FieldPath, Problem } from "../../objects/problem.ts";
import type { ClassSpec } from "../schema/class.ts";
import type { PatchSpec } from "../schema/patch.ts";
import { templateUses, type TemplateUse } from "./class-templates.ts";
import { templateProblems } from "./go-templates.ts";
import { operationProblems } from "./operation.ts";
import { repeats } from "./repeats.ts";
import { selectorProblems } from "./selector.ts";

const PATH = ["spec", "patches"];
const SET_BY_TOPOLOGY =
  /^\/spec\/template\/spec\/(replicas|version|machineTemplate(\/spec)?\/infrastructureRef)(\/|$)/;

export function* patchProblems(spec: ClassSpec): Iterable<Problem> {
  yield* repeats(PATH, spec.patches, "name");
  const uses = templateUses(spec);
  const variables = new Set(spec.variables?.map(({ name }) => name));
  for (const [index, patch] of (spec.patches ?? []).entries()) {
    for (const { path, message } of problemsIn(patch, uses, variables)) {
      yield { path: [...PATH, index, ...path], message: `in patch "${patch.name}": ${message}` };
    }
  }
}

export function* patchWarnings({ patches = [], controlPlane }: ClassSpec): Iterable<Problem> {
  for (const [index, { definitions = [] }] of patches.entries()) {
    for (const [at, { selector, jsonPatches }] of definitions.entries()) {
      if (selector.kind !== controlPlane.templateRef.kind) continue;
      for (const [step, { path }] of jsonPatches.entries()) {
        if (!SET_BY_TOPOLOGY.test(path)) continue;
        yield {
          path: [...PATH, index, "definitions", at, "jsonPatches", step, "path"],
          message:
            "has no effect: the topology sets a control plane's replicas, version and machine template",
        };
      }
    }
  }
}

function* problemsIn(
  { enabledIf, definitions = [], external }: PatchSpec,
  uses: readonly TemplateUse[],
  variables: ReadonlySet<string>,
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
    for (const [step, operation] of jsonPatches.entries()) {
      const path: FieldPath = ["definitions", index, "jsonPatches", step];
      yield* operationProblems(operation, variables, path);
      yield* templateProblems(operation.valueFrom?.template, [...path, "valueFrom", "template"]);
    }
  }
}
