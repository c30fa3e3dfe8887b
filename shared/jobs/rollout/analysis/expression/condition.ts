import { OPERATIONS, truth, type Value } from "./operations.ts";
import { ExpressionError, parseExpression, type Expression } from "./parse.ts";

/** Closures nest, so a short condition could otherwise hold a worker for hours. */
const MAX_STEPS = 1_000_000;

/** Throws ExpressionError for anything that is not on the allow-list. */
export function parseCondition(text: string): Expression {
  const expression = parseExpression(text);
  check(expression, false);
  return expression;
}

function check(expression: Expression, inClosure: boolean): void {
  if (expression.type === "literal") return;
  const { name } = expression;
  if (expression.type === "name") {
    if (name === "result" || (name === "#" && inClosure)) return;
    if (name === "#") throw new ExpressionError("# has a value only inside all, any and the like");
    throw new ExpressionError(`"${name}" is unknown; the query's answer is called result`);
  }
  const operation = OPERATIONS.get(name);
  if (!operation) throw new ExpressionError(`"${name}" is not supported`);
  const [least, most] = operation.takes;
  const { args } = expression;
  if (args.length < least || args.length > most) {
    throw new ExpressionError(`"${name}" takes ${least} operand(s), not ${args.length}`);
  }
  for (const [index, arg] of args.entries()) {
    check(arg, inClosure || (index === 1 && operation.iterates === true));
  }
}

/** Nothing is coerced: mixed types, or an index out of range, throw ExpressionError. */
export function holds(condition: Expression, result: Value): boolean {
  let steps = 0;
  const evaluate = (expression: Expression, element: Value): Value => {
    if (steps > MAX_STEPS) throw new ExpressionError(`it takes over ${MAX_STEPS} steps`);
    steps += 1;
    if (expression.type === "literal") return expression.value;
    if (expression.type === "name") return expression.name === "#" ? element : result;
    const args = expression.args.map((arg) => (inner = element): Value => {
      const value = evaluate(arg, inner);
      // Taking one element, or the length, costs the same however long the list is.
      const isCheap = expression.name === "[]" || expression.name === "len";
      if (Array.isArray(value) && !isCheap) steps += value.length;
      return value;
    });
    const [first = absent, second = absent] = args;
    return OPERATIONS.get(expression.name)?.apply(first, second, args) ?? null;
  };
  return truth(evaluate(condition, null));
}

const absent = (): Value => null;
