import jsep from "jsep";
import { messageOf } from "../../../../runtime/log.ts";

const MAX_LENGTH = 1000;
const MAX_DEPTH = 32;

/** An expression cannot be read, or cannot be applied to a result. */
export class ExpressionError extends Error {
  override readonly name = "ExpressionError";
}

export type Scalar = number | string | boolean | null;

/** Operators are calls too, by their sign: `a[b]` is "[]", `[a, b]` is "list", `a ? b : c` "?:". */
export type Expression =
  | { type: "literal"; value: Scalar }
  | { type: "name"; name: string }
  | { type: "call"; name: string; args: Expression[] };

const SYNONYMS: Record<string, string> = { and: "&&", or: "||", not: "!" };

// What expr-lang, which Argo uses, has beyond JavaScript's syntax.
jsep.addBinaryOp("or", 1);
jsep.addBinaryOp("and", 2);
jsep.addBinaryOp("in", 7);
jsep.addUnaryOp("not");
jsep.addIdentifierChar("#");
jsep.addLiteral("nil", null);
jsep.removeLiteral("null");
jsep.hooks.add("gobble-token", function closure(this: jsep.HookScope, found) {
  if (this.char !== "{") return;
  this.index += 1;
  found.node = this.gobbleExpression();
  if (!found.node || this.expr[this.index] !== "}") this.throwError("Unclosed {");
  this.index += 1;
});

/** Syntax only: what names and calls mean is for whoever evaluates them. */
export function parseExpression(text: string): Expression {
  if (text.length > MAX_LENGTH) throw new ExpressionError(`it is over ${MAX_LENGTH} characters`);
  let tree: jsep.Expression;
  try {
    tree = jsep(text);
  } catch (error) {
    throw new ExpressionError(messageOf(error));
  }
  return simplified(tree, 0);
}

function simplified(tree: jsep.Expression | null, depth: number): Expression {
  if (depth > MAX_DEPTH) throw new ExpressionError(`it is nested over ${MAX_DEPTH} levels deep`);
  const call = (name: string, args: (jsep.Expression | null)[]): Expression => ({
    type: "call",
    name,
    args: args.map((arg) => simplified(arg, depth + 1)),
  });
  const node = tree as jsep.CoreExpression | null;
  switch (node?.type) {
    case "Literal":
      return { type: "literal", value: node.value as Scalar };
    case "Identifier":
      return { type: "name", name: node.name };
    case "ArrayExpression":
      return call("list", node.elements);
    case "UnaryExpression":
      if (node.operator === "-") return call("negative", [node.argument]);
      return call(SYNONYMS[node.operator] ?? node.operator, [node.argument]);
    case "BinaryExpression":
      return call(SYNONYMS[node.operator] ?? node.operator, [node.left, node.right]);
    case "ConditionalExpression":
      return call("?:", [node.test, node.consequent, node.alternate]);
    case "MemberExpression":
      if (node.computed && !node.optional) return call("[]", [node.object, node.property]);
      throw new ExpressionError("a result has no fields; use result[0]");
    case "CallExpression":
      if (node.callee.type !== "Identifier") throw new ExpressionError("methods are not supported");
      return call((node.callee as jsep.Identifier).name, node.arguments);
    default:
      throw new ExpressionError("it must be one expression, of operators that Slipway supports");
  }
}

/** Whether it uses any of these names, functions or operators. */
export function mentions(expression: Expression, ...names: string[]): boolean {
  if (expression.type === "literal") return false;
  if (names.includes(expression.name)) return true;
  return expression.type === "call" && expression.args.some((arg) => mentions(arg, ...names));
}
