import { Evaluation } from "./evaluate.ts";
import { Fault } from "./fault.ts";
import { Budget, LIMITS } from "./limits.ts";
import { parse } from "./parse.ts";
import { rootFields } from "./root-fields.ts";

/** A template that cannot be compiled or rendered. The message is `line:column: cause`. */
export class TemplateError extends Error {
  override readonly name = "TemplateError";
}

export interface Template {
  /** Renders JSON data, which is never changed. Throws a TemplateError. */
  render(data: unknown, budget?: Budget): string;
  /** The data fields that the template refers to directly, as dotted paths. */
  fields(): Iterable<string>;
}

/** Compiles a Go text/template, as docs/templates.md describes. Throws a TemplateError. */
export function compileTemplate(text: string): Template {
  const program = locatingFaults(text, () => {
    if (text.length > LIMITS.templateLength) {
      throw new Fault(`the template is longer than ${LIMITS.templateLength} characters`);
    }
    return parse(text);
  });
  return {
    render: (data, budget = new Budget()) =>
      locatingFaults(text, () => new Evaluation(program, budget).render(data)),
    fields: () => rootFields(program.body),
  };
}

function locatingFaults<T>(text: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const lines = text.slice(0, error.at ?? 0).split("\n");
    const column = (lines.at(-1) ?? "").length + 1;
    throw new TemplateError(`${lines.length}:${column}: ${error.message}`);
  }
}
