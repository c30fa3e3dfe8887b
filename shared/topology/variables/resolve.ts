import { formatPath, formatProblem, type Problem } from "../../objects/problem.ts";
import type { ClassModel, TopologyModel, VariableDefinition, VariableValue } from "../model.ts";
import { Effort } from "./effort.ts";
import { checkVariableSchema } from "./schema-check.ts";
import { checkValue } from "./value-check.ts";

export type Values = ReadonlyMap<string, unknown>;

/** The values that each part of a cluster sees, with their defaults and that part's overrides. */
export interface Variables {
  cluster: Values;
  controlPlane: Values;
  /** By topology name. */
  deployments: ReadonlyMap<string, Values>;
}

export type Resolution =
  | { ok: true; variables: Variables }
  | { ok: false; reason: "InvalidClass" | "InvalidVariable"; problems: string[] };

export function resolveVariables(clusterClass: ClassModel, topology: TopologyModel): Resolution {
  const owner = `ClusterClass ${clusterClass.namespace}/${clusterClass.name}`;
  const unsound = clusterClass.variables.flatMap(({ name, path, schema }) =>
    checkVariableSchema(schema).problems.map((problem) => {
      const place = formatPath([...path, "schema", "openAPIV3Schema", ...problem.path]);
      return `${owner}, variable "${name}": ${place}: ${problem.message}`;
    }),
  );
  if (unsound.length > 0) return { ok: false, reason: "InvalidClass", problems: unsound };

  const reader = new ValueReader(clusterClass.variables, owner);
  const cluster = reader.complete(reader.read(topology.variables), topology);
  const overridden = (overrides: VariableValue[]): Values =>
    new Map([...cluster, ...reader.read(overrides)]);
  const variables = {
    cluster,
    controlPlane: overridden(topology.controlPlane.overrides),
    deployments: new Map(
      topology.deployments.map((each) => [each.name, overridden(each.overrides)]),
    ),
  };
  const { problems } = reader;
  if (problems.length > 0) return { ok: false, reason: "InvalidVariable", problems };
  return { ok: true, variables };
}

class ValueReader {
  readonly problems: string[] = [];
  private readonly effort = new Effort();
  private readonly definitions: Map<string, VariableDefinition>;
  private readonly owner: string;

  constructor(definitions: VariableDefinition[], owner: string) {
    this.definitions = new Map(definitions.map((definition) => [definition.name, definition]));
    this.owner = owner;
  }

  read(given: VariableValue[]): Map<string, unknown> {
    const values = new Map<string, unknown>();
    for (const { name, value, path } of given) {
      const definition = this.definitions.get(name);
      if (!definition || values.has(name)) {
        const message = definition ? "is set twice; keep one" : "is not defined by the class";
        this.report(name, { path: [...path, "name"], message });
        continue;
      }
      const checked = checkValue(value ?? null, definition.schema, this.effort);
      for (const problem of checked.problems) {
        this.report(name, { ...problem, path: [...path, "value", ...problem.path] });
      }
      values.set(name, checked.value);
    }
    return values;
  }

  /** Adds the defaults of the variables that have no value. */
  complete(given: Values, topology: TopologyModel): Values {
    const values = new Map(given);
    const path = [...topology.path, "variables"];
    for (const { name, schema, required } of this.definitions.values()) {
      if (given.has(name)) continue;
      const { value, problems } = checkValue(undefined, schema, this.effort);
      for (const { message } of problems) this.report(name, { path, message });
      if (value !== undefined) values.set(name, value);
      else if (required) this.report(name, { path, message: "is required; give it a value" });
    }
    return values;
  }

  private report(name: string, problem: Problem): void {
    this.problems.push(`${this.owner}, variable "${name}": ${formatProblem(problem)}`);
  }
}
