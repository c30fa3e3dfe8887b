import type { FieldPath, Problem } from "../../../model/problem.ts";
import { compileTemplate, TemplateError } from "../../../go-template/template.ts";

/** What keeps the Go template at the path from compiling. */
export function* templateProblems(source: string | undefined, path: FieldPath): Iterable<Problem> {
  if (source === undefined) return;
  try {
    compileTemplate(source);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    yield { path, message: error.message };
  }
}
