import { Blocked } from "../../../engine/blocked.ts";
import { compileTemplate, TemplateError, type Template } from "../../../go-template/template.ts";
import { parseGoYaml, YamlError } from "../../../model/json/go-yaml.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { Problem } from "../../../model/problem.ts";
import type { Target } from "../target.ts";
import type { ProxySpec } from "./schema.ts";

const ROOTS = ["Cluster", "ControlPlane", "InfraCluster"];

/** Throws Blocked if the template could not be rendered for any cluster. */
export function compileValues(spec: ProxySpec): Template {
  const [problem] = templateProblems(spec);
  if (problem) throw invalid(problem.message);
  return compileTemplate(spec.valuesTemplate ?? "");
}

export function templateProblems({ valuesTemplate = "" }: ProxySpec): Problem[] {
  const path = ["spec", "valuesTemplate"];
  try {
    const fields = [...compileTemplate(valuesTemplate).fields()];
    const unknown = fields.find((field) => !ROOTS.includes(field.split(".")[0] ?? ""));
    const message = `there is no .${unknown}; the data has .${ROOTS.join(", .")}`;
    return unknown ? [{ path, message }] : [];
  } catch (error) {
    if (error instanceof TemplateError) return [{ path, message: error.message }];
    throw error;
  }
}

/** A chart's values for one cluster. Helm gets this text as it is. */
export function renderValues(spec: ProxySpec, target: Target): string {
  const { cluster, controlPlane, infrastructure } = target;
  const data = { Cluster: cluster, ControlPlane: controlPlane, InfraCluster: infrastructure };
  return blockingOnFault(() => {
    const text = compileValues(spec).render(data);
    const values = parseGoYaml(text);
    if (values === null || isJsonObject(values)) return text;
    throw invalid("the output is not a map of values");
  });
}

function blockingOnFault<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof TemplateError || error instanceof YamlError
      ? invalid(error.message)
      : error;
  }
}

function invalid(cause: string): Blocked {
  return new Blocked("ValueParsingFailed", `spec.valuesTemplate: ${cause}`);
}
