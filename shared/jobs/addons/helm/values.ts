import { Blocked } from "../../../engine/blocked.ts";
import { compileTemplate, TemplateError, type Template } from "../../../go-template/template.ts";
import { parseGoYaml, YamlError } from "../../../model/json/go-yaml.ts";
import { isJsonObject } from "../../../model/json/merge-patch.ts";
import type { Target } from "../target.ts";
import type { ProxySpec } from "./schema.ts";

const ROOTS = ["Cluster", "ControlPlane", "InfraCluster"];

/** Throws Blocked if the template could not be rendered for any cluster. */
export function compileValues({ valuesTemplate = "" }: ProxySpec): Template {
  const template = blockingOnFault(() => compileTemplate(valuesTemplate));
  const unknown = [...template.fields()].find((path) => !ROOTS.includes(path.split(".")[0] ?? ""));
  if (!unknown) return template;
  throw invalid(`there is no .${unknown}; the data has .${ROOTS.join(", .")}`);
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
