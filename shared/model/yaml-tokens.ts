import { Lexer, Parser, type CST } from "yaml";
import { MAX_DEPTH } from "./admission/limits.ts";

/** Stops at deep nesting, before the library's recursion meets it. Offsets count from `start`. */
export function* yamlTokens(
  text: string,
  tooDeep: (offset: number) => Error,
  start = 0,
): Generator<CST.Token> {
  const parser = new Parser();
  parser.offset = start;
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // Beside the open maps and lists, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_DEPTH + 2) throw tooDeep(parser.offset);
  }
  yield* parser.end();
}
