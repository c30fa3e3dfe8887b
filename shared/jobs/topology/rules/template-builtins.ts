import type { Findings } from "../../../model/kind.ts";
import type { Manifest } from "../../../model/object.ts";
import type { FieldPath, Problem } from "../../../model/problem.ts";
import { classSpecOf } from "../schema/class.ts";
import { compileTemplate, TemplateError } from "../../../go-template/template.ts";
import { faultInBuiltin } from "./operation.ts";

/**
 * A builtin that is not there reads as false in a condition, so it is refused. One that the stored
 * class already names is only warned of, so that the class stays open to edits.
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
      .flatMap((field) => faultInBuiltin(field) ?? [])
      .map((message) => ({ path, message }));
  } catch (error) {
    // The rules for patches report a template that does not compile.
    if (error instanceof TemplateError) return [];
    throw error;
  }
}
