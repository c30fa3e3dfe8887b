import { fieldAt } from "../../../model/json/json-values.ts";
import { parseGoYaml } from "../../../model/json/go-yaml.ts";
import type { JsonObject } from "../../../model/json/merge-patch.ts";
import { parsePath } from "../../../model/problem.ts";
import type { OperationSpec } from "../schema/patch.ts";
import { Budget } from "../../../go-template/limits.ts";
import { compileTemplate } from "../../../go-template/template.ts";
import { PatchError } from "./failure.ts";

const MAX_RUNS = 50_000;
const MAX_STEPS = 5_000_000;
const MAX_PARSED_LENGTH = 4 * 1024 * 1024;

/** What Go prints for a field that is not there. */
const NO_VALUE = "<no value>";

/** Works out patches' values for one cluster, in which the same templates run many times. */
export class PatchValues {
  private readonly compiled = new Map<string, ReturnType<typeof compileTemplate>>();
  private readonly parsed = new Map<string, unknown>();
  private runs = 0;
  private steps = 0;
  private parsedLength = 0;

  isEnabled(enabledIf: string, data: JsonObject): boolean {
    return this.parse(this.run(enabledIf, data)) === true;
  }

  /** The result is shared, so it must be copied before it goes into a document. */
  valueOf({ value: given, valueFrom = {} }: OperationSpec, data: JsonObject): unknown {
    if (valueFrom.variable !== undefined) return variableAt(valueFrom.variable, data);
    if (valueFrom.template === undefined) return given ?? null;

    const output = this.run(valueFrom.template, data);
    const value = this.parse(output);
    // The marker is harmless in a YAML comment, so check the parsed value too.
    if (output.includes(NO_VALUE) && JSON.stringify(value).includes(NO_VALUE)) {
      const line = output.slice(0, output.indexOf(NO_VALUE)).split("\n").length;
      throw new PatchError(
        `line ${line} of the output has ${NO_VALUE}, because the template reads a variable that is not set; set it, or use default or enabledIf`,
      );
    }
    return value;
  }

  private run(text: string, data: JsonObject): string {
    this.runs += 1;
    if (this.runs > MAX_RUNS) {
      throw new PatchError(`the class runs more than ${MAX_RUNS} templates for this cluster`);
    }
    const template = this.compiled.get(text) ?? compileTemplate(text);
    this.compiled.set(text, template);
    const budget = new Budget();
    const output = template.render(data, budget);
    this.steps += budget.spent;
    if (this.steps <= MAX_STEPS) return output;
    throw new PatchError(
      `the class's templates take more than ${MAX_STEPS} steps for this cluster`,
    );
  }

  private parse(output: string): unknown {
    if (!this.parsed.has(output)) {
      this.parsedLength += output.length;
      if (this.parsedLength > MAX_PARSED_LENGTH) {
        throw new PatchError("the class's templates put out more than 4 MiB for this cluster");
      }
      this.parsed.set(output, parseGoYaml(output));
    }
    return this.parsed.get(output);
  }
}

function variableAt(path: string, data: JsonObject): unknown {
  // Quoted steps are no part of a variable's path, and parsePath would take them for JSON.
  const value = path.includes('"') || path === "" ? undefined : fieldAt(data, parsePath(path));
  if (value !== undefined) return value;
  throw new PatchError(
    `the variable "${path}" is not set; set it, give it a default, or guard the patch with enabledIf`,
  );
}
