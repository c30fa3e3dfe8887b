/** Whatever JSON holds. */
export type Json = ReturnType<typeof JSON.parse>;
export type Functions = Record<string, (...args: Json[]) => Json>;

type Expression = (functions: Functions) => Json;

const TOKEN = /'(?:[^']|'')*'|-?\w+|\S/g;

const PURE: Functions = {
  true: () => true,
  null: () => null,
  not: (value) => !value,
  and: (...values) => values.every(Boolean),
  equals: (one, other) => one === other,
  greater: (one, other) => one > other,
  mul: (one, other) => one * other,
  join: (list, separator) => list.join(separator),
  empty: (value) => Object.keys(value).length === 0,
  length: (list) => list.length,
  string: (value) => (typeof value === "string" ? value : JSON.stringify(value)),
  format: (text, ...values) =>
    text.replace(/\{\{|\}\}|\{(\d+)\}/g, (match, index) => (index ? values[index] : match[0])),
  split: (text, separator) => text.split(separator),
  concat: (...lists) => lists.flat(),
  flatten: (lists) => lists.flat(),
  map: (list, change) => list.map((one) => change(one)),
  filter: (list, keeps) => list.filter((one) => keeps(one)),
  trim: (text) => text.trim(),
  createArray: (...values) => values,
  createObject: (...pairs) =>
    Object.fromEntries(pairs.flatMap((key, index) => (index % 2 ? [] : [[key, pairs[index + 1]]]))),
  union: (...all) => (Array.isArray(all[0]) ? [...new Set(all.flat())] : Object.assign({}, ...all)),
  items: (object) => Object.entries(object).map(([key, value]) => ({ key, value })),
  toObject: (list, key, value) => Object.fromEntries(list.map((one) => [key(one), value(one)])),
};

/** Evaluates as much of Resource Manager's expression language as our templates compile to. */
export function evaluate(text: string, functions: Functions) {
  return parse(text.slice(1, -1).match(TOKEN)!)({ ...PURE, ...functions });
}

function parse(tokens: string[]): Expression {
  const first = tokens.shift()!;
  if (first.startsWith("'")) return () => first.slice(1, -1).replaceAll("''", "'");
  if (/^-?\d+$/.test(first)) return () => Number(first);

  const args: Expression[] = [];
  while (tokens.shift() !== ")") if (tokens[0] !== ")") args.push(parse(tokens));
  let expression = call(first, args);
  while (tokens[0] === "." || tokens[0] === "[") {
    const isIndex = tokens.shift() === "[";
    const key = isIndex ? parse(tokens) : parse([`'${tokens[0]}'`]);
    tokens.shift();
    expression = member(expression, key);
  }
  return expression;
}

function member(parent: Expression, key: Expression): Expression {
  return (functions) => {
    const value = parent(functions)[key(functions)];
    if (value === undefined) throw new Error(`there is no property ${key(functions)}`);
    return value;
  };
}

function call(name: string, args: Expression[]): Expression {
  return (functions) => {
    if (name === "if") return args[args[0]!(functions) ? 1 : 2]!(functions);
    if (name === "lambda") {
      return (value) => args[1]!({ ...functions, lambdaVariables: () => value });
    }
    const known = functions[name];
    if (!known) throw new Error(`the tests do not know the template function ${name}`);
    return known(...args.map((arg) => arg(functions)));
  };
}
