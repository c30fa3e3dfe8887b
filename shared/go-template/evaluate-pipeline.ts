import { Fault, faultsAt } from "./fault.ts";
import { Call } from "./functions/call.ts";
import { type Budget, checkItems, checkLength } from "./limits.ts";
import type { Scope } from "./scope.ts";
import type { Command, Pipeline, Term } from "./syntax.ts";
import { describe, isTrue, spendOn, type Value } from "./values.ts";
import { Version } from "./version.ts";

export interface Frame {
  dot: Value;
  scope: Scope;
  budget: Budget;
}

export function evaluatePipeline(pipeline: Pipeline, frame: Frame): Value {
  let piped: Value[] = [];
  // Go forgets at the end of each command that a null was present, so (.null).field is no error.
  for (const command of pipeline.commands) piped = [run(command, piped, frame) ?? undefined];
  for (const name of pipeline.variables) bind(pipeline, name, piped[0], frame.scope);
  return piped[0];
}

export function bind(pipeline: Pipeline, name: string, value: Value, scope: Scope): void {
  if (pipeline.assigns) scope.assign(name, value);
  else scope.declare(name, value);
}

function run({ head, args }: Command, piped: Value[], frame: Frame): Value {
  return faultsAt(head.at, () => {
    frame.budget.spend(1 + head.fields.length);
    const given = (): Value[] => [...args.map((arg) => evaluateTerm(arg, frame)), ...piped];
    const hasArguments = args.length + piped.length > 0;
    if (head.kind === "function") {
      return readFields(call(head, args, piped, frame), head.fields);
    }
    const start = valueOf(head, frame);
    const method = head.fields.at(-1);
    if (!hasArguments) return readFields(start, head.fields);
    const receiver = readFields(start, head.fields.slice(0, -1));
    if (method && receiver instanceof Version) return receiver.member(method, given());
    throw new Fault("only a function can be given arguments");
  });
}

function evaluateTerm(term: Term, frame: Frame): Value {
  return run({ head: term, args: [] }, [], frame);
}

function valueOf(term: Exclude<Term, { kind: "function" }>, frame: Frame): Value {
  switch (term.kind) {
    case "literal":
      return term.value;
    case "dot":
      return frame.dot;
    case "variable":
      return frame.scope.read(term.name);
    case "group":
      return evaluatePipeline(term.pipeline, frame);
  }
}

function readFields(start: Value, fields: string[]): Value {
  let value = start;
  for (const field of fields) {
    if (value === undefined) return undefined;
    if (value instanceof Map) value = value.get(field);
    else if (value instanceof Version) value = value.member(field, []);
    else throw new Fault(`cannot read .${field} of ${value === null ? "null" : describe(value)}`);
  }
  return value;
}

function call(
  { name, definition, at }: Extract<Term, { kind: "function" }>,
  args: Term[],
  piped: Value[],
  frame: Frame,
): Value {
  const values: Value[] = [];
  for (const arg of args) {
    const value = evaluateTerm(arg, frame);
    if (definition.stopsAt === isTrue(value)) return value;
    values.push(value);
  }
  values.push(...piped);
  const bounded = (): Value => {
    for (const value of values) spendOn(value, frame.budget);
    const result = definition.run(new Call(values, frame.budget));
    if (typeof result === "string") checkLength(result.length);
    if (Array.isArray(result)) checkItems(result.length);
    if (result instanceof Map) checkItems(result.size);
    spendOn(result, frame.budget);
    return result;
  };
  return faultsAt(at, bounded, `${name}: `);
}
