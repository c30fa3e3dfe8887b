import type { Action } from "../model/action.ts";
import type { Kind } from "../model/kind.ts";
import type { JsonObject } from "../model/json/merge-patch.ts";
import { formatProblem, type FieldPath } from "../model/problem.ts";
import { MAX_PROBLEMS } from "../model/admission/limits.ts";
import { plainData } from "../model/admission/plain-data.ts";
import { checkShape } from "../model/admission/shape.ts";
import { badRequest, invalid, StatusError } from "./status.ts";
import type { Target } from "./target.ts";
import { quote } from "../model/admission/wording.ts";

/** One of a kind's actions, with parameters that its schema has accepted. */
export interface ActionCall {
  name: string;
  action: Action;
  parameters: unknown;
}

/** The object is in no state for the action. Unlike a lost race, trying again will not help. */
export class ActionRefusedError extends StatusError {
  constructor({ kind: { group, plural }, name }: Target, message: string) {
    super("Conflict", message, { name, group, kind: plural });
  }
}

export function actionsOf({ actions = {} }: Kind): [name: string, action: Action][] {
  return Object.entries(actions);
}

/** `root` is where the parameters are in the request. A refusal is a StatusError. */
export function actionCall(
  target: Target,
  name: string,
  given: JsonObject,
  root: FieldPath = [],
): ActionCall {
  const { kind } = target;
  const action = new Map(actionsOf(kind)).get(name);
  if (!action) throw badRequest(`${kind.kind} objects have no action ${quote(name)}`);

  const { data, problems: dataProblems } = plainData(given);
  const { value: parameters, problems: shapeProblems } = checkShape(action.parameters, data);
  const problems = [...dataProblems, ...shapeProblems]
    .slice(0, MAX_PROBLEMS)
    .map(({ path, message }) => ({ path: [...root, ...path], message }));
  if (problems.length === 0) return { name, action, parameters };

  const message = `the parameters of ${name} are invalid: ${problems.map(formatProblem).join(", ")}`;
  throw new StatusError("Invalid", message, invalid(kind, target.name, problems).details);
}
