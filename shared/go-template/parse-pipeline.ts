import { excerpt, Fault, faultsAt } from "./fault.ts";
import { functionNamed } from "./functions/index.ts";
import { checkDepth } from "./limits.ts";
import { readNumber, unquote } from "./literals.ts";
import type { Command, Pipeline, Term } from "./syntax.ts";
import { type Token, type Tokens, unexpected } from "./tokens.ts";
import type { Value } from "./values.ts";

const CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["nil", null],
]);

const ENDS = [")", "}}"];

export interface ParseState {
  tokens: Tokens;
  /** The variables in scope. A declaration adds to them. */
  variables: string[];
  depth: number;
}

/** Reads up to a `}}` or `)`, which it leaves. Only `range` may declare two variables. */
export function parsePipeline(state: ParseState, mayDeclareTwo = false): Pipeline {
  const { tokens } = state;
  checkDepth(state.depth, tokens.peek().at);
  const targets = parseTargets(tokens, mayDeclareTwo);
  const assigns = targets.length > 0 && tokens.next().text === "=";
  if (assigns) for (const target of targets) checkDeclared(target, state);

  const commands = [parseCommand(state, false)];
  // Go allows a | with nothing after it.
  while (tokens.take("|") && !ENDS.includes(tokens.peek().text)) {
    commands.push(parseCommand(state, true));
  }
  const variables = targets.map((target) => target.text);
  if (!assigns) state.variables.push(...variables);
  return { variables, assigns, commands };
}

function parseTargets(tokens: Tokens, mayDeclareTwo: boolean): Token[] {
  const bindsAt = (ahead: number): boolean => [":=", "="].includes(tokens.peek(ahead).text);
  if (tokens.peek().kind !== "variable") return [];
  if (bindsAt(1)) return [tokens.next()];
  if (!mayDeclareTwo || tokens.peek(1).text !== ",") return [];
  const first = tokens.next();
  tokens.next();
  const second = tokens.expect("variable", "a variable");
  if (!bindsAt(0)) throw unexpected(tokens.peek(), ":=");
  return [first, second];
}

function parseCommand(state: ParseState, piped: boolean): Command {
  const { tokens } = state;
  const first = tokens.peek();
  const head = parseTerm(state, piped);
  const args: Term[] = [];
  while (!["|", ...ENDS].includes(tokens.peek().text)) {
    if (!tokens.peek().spaced) throw unexpected(tokens.peek(), "a space");
    const arg = parseTerm(state, false);
    checkArity(arg, 0);
    args.push(arg);
  }
  if (first.text === "nil") throw new Fault("nil can only be an argument", first.at);
  checkArity(head, args.length + Number(piped));
  return { head, args };
}

function checkArity(term: Term, given: number): void {
  if (term.kind !== "function") return;
  const { minArgs, maxArgs } = term.definition;
  if (given >= minArgs && given <= maxArgs) return;
  const range = maxArgs === Infinity ? `at least ${minArgs}` : `${minArgs} to ${maxArgs}`;
  const wanted = `${minArgs === maxArgs ? minArgs : range} argument${/\b1$/.test(range) ? "" : "s"}`;
  throw new Fault(`${term.name} takes ${wanted}, but is given ${given}`, term.at);
}

function parseTerm(state: ParseState, piped: boolean): Term {
  const { tokens } = state;
  const token = tokens.next();
  const term = faultsAt(token.at, () => termOf(token, state));
  if (piped && term.kind === "literal") throw unexpected(token, "a function after |");
  const takesFields = term.kind !== "literal" && token.text !== ".";
  while (takesFields && tokens.peek().kind === "field" && !tokens.peek().spaced) {
    term.fields.push(tokens.next().text.slice(1));
  }
  return term;
}

function termOf(token: Token, state: ParseState): Term {
  const { kind, text, at } = token;
  if (kind === "field") return { kind: "dot", at, fields: [text.slice(1)] };
  if (text === ".") return { kind: "dot", at, fields: [] };
  if (kind === "variable") {
    checkDeclared(token, state);
    return { kind: "variable", at, fields: [], name: text };
  }
  if (kind === "word" && !CONSTANTS.has(text)) {
    return { kind: "function", at, fields: [], name: text, definition: functionNamed(text) };
  }
  if (text !== "(") return { kind: "literal", at, fields: [], value: literalOf(token) };
  const pipeline = parsePipeline({ ...state, depth: state.depth + 1 });
  if (!state.tokens.take(")")) throw new Fault("this parenthesis is never closed");
  return { kind: "group", at, fields: [], pipeline };
}

function literalOf(token: Token): Value {
  const { kind, text } = token;
  if (kind === "word") return CONSTANTS.get(text);
  if (kind === "string") return unquote(text);
  if (kind === "character") {
    const character = unquote(text);
    if (!/^.$/su.test(character)) throw new Fault("a string needs double quotes or backquotes");
    return character.codePointAt(0);
  }
  if (kind !== "number") throw unexpected(token, "a value");
  const number = readNumber(text);
  if (number === undefined) throw new Fault(`${excerpt(text)} is not a number`);
  return number;
}

function checkDeclared({ text, at }: Token, state: ParseState): void {
  if (!state.variables.includes(text)) throw new Fault(`variable ${text} is not declared`, at);
}
