import { excerpt, Fault, faultsAt } from "./fault.ts";
import { checkDepth } from "./limits.ts";
import { unquote } from "./literals.ts";
import { parsePipeline, type ParseState } from "./parse-pipeline.ts";
import type { Block, Node, Program } from "./syntax.ts";
import { type Token, Tokens } from "./tokens.ts";

interface Context extends ParseState {
  defined: Program["defined"];
  inRange: boolean;
}

export function parse(source: string): Program {
  const tokens = new Tokens(source);
  const defined: Program["defined"] = new Map();
  const body = parseNodes({ tokens, defined, variables: ["$"], depth: 0, inRange: false });
  if (tokens.next().kind !== "end") {
    const { text, at } = tokens.next();
    throw new Fault(`this ${text} belongs to no if, with or range`, at);
  }
  return { body, defined };
}

/** Reads up to an `{{else}}`, an `{{end}}` or the end of the text, which it leaves. */
function parseNodes(context: Context): Node[] {
  const { tokens } = context;
  checkDepth(context.depth, tokens.peek().at);
  const nodes: Node[] = [];
  for (;;) {
    const { kind, text, at } = tokens.peek();
    if (kind === "end") return nodes;
    if (kind === "open" && ["else", "end"].includes(tokens.peek(1).text)) return nodes;
    tokens.next();
    if (kind === "text") nodes.push({ kind, at, text });
    else if (tokens.peek().text === "define") parseDefinition(context);
    else nodes.push(parseAction(context));
  }
}

function parseAction(context: Context): Node {
  const { tokens } = context;
  const { text, at } = tokens.peek();
  switch (text) {
    case "if":
    case "with":
    case "range":
      return parseBlock(text, context);
    case "template":
    case "block":
      return parseTemplateCall(context);
    case "break":
    case "continue":
      if (!context.inRange) throw new Fault(`${text} is outside a range`, at);
      tokens.next();
      tokens.expect("close", "}}");
      return { kind: text, at };
    default: {
      const pipeline = parsePipeline(context);
      tokens.expect("close", "}}");
      return { kind: "action", at, pipeline };
    }
  }
}

function parseBlock(kind: Block["kind"], outer: Context): Block {
  const { tokens, variables } = outer;
  const context = { ...outer, depth: outer.depth + 1 };
  const declared = variables.length;
  const keyword = tokens.next();
  const pipeline = parsePipeline(context, kind === "range");
  tokens.expect("close", "}}");
  const body = parseNodes({ ...context, inRange: outer.inRange || kind === "range" });
  const otherwise = parseOtherwise(kind, keyword, context);
  variables.length = declared;
  return { kind, at: keyword.at, pipeline, body, otherwise };
}

function parseOtherwise(kind: Block["kind"], keyword: Token, context: Context): Node[] {
  const { tokens } = context;
  let nodes: Node[] = [];
  if (tokens.peek(1).text === "else") {
    tokens.next();
    tokens.next();
    // `else if` and `else with` share their {{end}} with the block that they continue.
    if (kind !== "range" && tokens.peek().text === kind) return [parseBlock(kind, context)];
    tokens.expect("close", "}}");
    nodes = parseNodes(context);
  }
  parseEnd(keyword, tokens);
  return nodes;
}

function parseEnd(keyword: Token, tokens: Tokens): void {
  if (tokens.next().kind === "end") {
    throw new Fault(`this ${keyword.text} has no {{end}}`, keyword.at);
  }
  if (!tokens.take("end")) throw new Fault("expected end, found else", tokens.peek().at);
  tokens.expect("close", "}}");
}

function parseTemplateCall(context: Context): Node {
  const { tokens } = context;
  const keyword = tokens.next();
  const name = parseName(tokens);
  const pipeline = tokens.peek().kind === "close" ? undefined : parsePipeline(context);
  tokens.expect("close", "}}");
  if (keyword.text === "block") parseNamedBody(name, keyword, context);
  return { kind: "template", at: keyword.at, name, pipeline };
}

function parseDefinition(context: Context): void {
  const { tokens } = context;
  const keyword = tokens.next();
  if (context.depth > 0) throw new Fault("define cannot be inside a block", keyword.at);
  const name = parseName(tokens);
  tokens.expect("close", "}}");
  parseNamedBody(name, keyword, context);
}

function parseName(tokens: Tokens): string {
  const { text, at } = tokens.expect("string", "a quoted name");
  return faultsAt(at, () => unquote(text));
}

function parseNamedBody(name: string, keyword: Token, outer: Context): void {
  const body = parseNodes({ ...outer, variables: ["$"], depth: outer.depth + 1, inRange: false });
  parseEnd(keyword, outer.tokens);
  if (outer.defined.has(name)) {
    throw new Fault(`template ${excerpt(name)} is defined twice`, keyword.at);
  }
  outer.defined.set(name, body);
}
