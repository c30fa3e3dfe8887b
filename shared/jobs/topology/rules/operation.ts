import type { FieldPath, Problem } from "../../../model/problem.ts";
import type { OperationSpec } from "../schema/patch.ts";

const MACHINES = ["name", "version", "replicas", "metadata"];
const WORKERS = [
  ...MACHINES,
  "topologyName",
  "class",
  "infrastructureRef.name",
  "bootstrap.configRef.name",
];

const BUILTINS = Object.entries({
  cluster: ["name", "namespace", "uid", "metadata"],
  "cluster.topology": ["version", "class", "classNamespace", "classRef.name", "classRef.namespace"],
  "cluster.network": ["pods", "services", "serviceDomain"],
  controlPlane: [...MACHINES, "machineTemplate.infrastructureRef.name"],
  machineDeployment: WORKERS,
  machinePool: WORKERS,
}).flatMap(([part, fields]) => fields.map((field) => `builtin.${part}.${field}`));

export function* operationProblems(
  operation: OperationSpec,
  variables: ReadonlySet<string>,
  path: FieldPath,
): Iterable<Problem> {
  const badPointer = pointerProblem(operation);
  if (badPointer) yield { path: [...path, "path"], message: badPointer };

  const { op, value, valueFrom: { variable, template } = {} } = operation;
  const sources = [value, variable, template].filter((source) => source !== undefined).length;
  if (op === "remove" && sources > 0) {
    yield { path, message: "remove takes no value or valueFrom; take it out, or use replace" };
  } else if (op !== "remove" && sources !== 1) {
    yield {
      path,
      message: `${op} needs exactly one of value, valueFrom.variable and valueFrom.template`,
    };
  }

  const badVariable = variable && variableProblem(variable, variables);
  if (badVariable) yield { path: [...path, "valueFrom", "variable"], message: badVariable };
}

function pointerProblem({ op, path }: OperationSpec): string | undefined {
  if (!`${path}/`.startsWith("/spec/"))
    return 'must start with "/spec/", or be "/spec": a patch can change nothing else';
  if (/~(?![01])/.test(path))
    return 'must be a JSON pointer, which writes "~" as "~0" and "/" as "~1"';
  const positions = path.split("/").filter((step) => /^(\d+|-)$/.test(step));
  if (positions.length === 0) return undefined;
  if (op !== "add") return `${op} cannot name a position in a list; replace the whole list`;
  const other = positions.find((step) => step !== "0" && step !== "-");
  return other && `cannot name position ${other} in a list; use 0 to prepend or "-" to append`;
}

function variableProblem(variable: string, variables: ReadonlySet<string>): string | undefined {
  const [name = ""] = variable.split(/[.[]/);
  if (name !== "builtin") {
    return variables.has(name)
      ? undefined
      : `"${name}" is not one of spec.variables; define it there`;
  }
  return builtinProblem(variable);
}

export function builtinProblem(variable: string): string | undefined {
  const dotted = `${variable.replaceAll("[", ".")}.`;
  const exists = BUILTINS.some(
    (known) => `${known}.`.startsWith(dotted) || dotted.startsWith(`${known}.`),
  );
  return exists ? undefined : `"${variable}" is not a builtin, such as builtin.cluster.name`;
}
