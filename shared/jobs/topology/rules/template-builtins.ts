import type { Findings } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { classSpecOf } from "../schema/class.ts";
import { compileTemplate, TemplateError } from "../../../go-template/template.ts";
import { builtinProblem } from "./operation.ts";

/**
 * An unknown builtin would silently read as false in a condition, so it is refused. If the stored
 * class already names it, it is only a warning, so that the class stays editable.
 */
export function builtinFindings(object: Manifest, previous: Manifest | undefined): Findings {
  const known = new Set(previous ? unknownBuiltins(previous).map(({ message }) => message) : []);
  const found = unknownBuiltins(object);
  return {
    problems: found.filter(({ message }) => !known.has(message)),
    warnings: found.filter(({ message }) => known.has(message)),
  };
}

function unknownBuiltins(object: Manifest): Problem[] {
  const { patches = [] } = classSpecOf(object);
  return patches.flatMap(({ enabledIf, definitions = [] }, index) => {
    const patch = ["spec", "patches", index];
    return [
      ...problemsIn(enabledIf, [...patch, "enabledIf"]),
      ...definitions.flatMap(({ jsonPatches }, definition) =>
        jsonPatches.flatMap(({ valueFrom }, step) => {
          const operation = [...patch, "definitions", definition, "jsonPatches", step];
          return problemsIn(valueFrom?.template, [...operation, "valueFrom", "template"]);
        }),
      ),
    ];
  });
}

function problemsIn(source: string | undefined, path: FieldPath): Problem[] {
  if (!source?.includes("builtin")) return [];
  try {
    return [...new Set(compileTemplate(source).fields())]
      .filter((field) => field.startsWith("builtin."))
      .flatMap((field) => builtinProblem(field) ?? [])
      .map((message) => ({ path, message }));
  } catch (error) {
    // The rules for patches report a template that does not compile.
    if (error instanceof TemplateError) return [];
    throw error;
  }
}
