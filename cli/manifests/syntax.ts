import { Composer, visit, type Document, type ErrorCode } from "yaml";
import { MAX_BODY_BYTES, MAX_DEPTH } from "../../shared/model/admission/limits.ts";
import { yamlTokens } from "../../shared/model/yaml-tokens.ts";

/** A problem that ends the reading of a file, because going on would cost too much. */
export class LimitExceeded extends Error {
  override name = "LimitExceeded";

  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): LimitExceeded {
  return new LimitExceeded(offset, `is nested over ${MAX_DEPTH} levels deep`);
}

export const TOO_LARGE = `this object is over the limit of ${MAX_BODY_BYTES / 2 ** 20} MiB`;

/** The parser's own messages can quote the text, which may be a Secret's. */
const SYNTAX_MESSAGES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "unknown escape in double quotes; double the backslash, or use single quotes",
  BAD_INDENT: "wrong indentation, or a bracket above is not closed",
  BAD_SCALAR_START: "a value that starts with this character needs quotes",
  BLOCK_AS_IMPLICIT_KEY: 'wrong indentation, or a value with ": " in it that needs quotes',
  BLOCK_IN_FLOW: "a comma or a closing bracket is missing",
  MISSING_CHAR: "a closing quote or bracket, a comma, a colon, a dash or a space is missing",
  MULTILINE_IMPLICIT_KEY: 'a key needs ": " after it, or the indentation is wrong',
  TAB_AS_INDENT: "tabs cannot indent YAML; use spaces",
  TAG_RESOLVE_FAILED: 'unknown tag; a value that starts with "!" needs quotes',
};

/** Mistakes that come from pasting from a web page or a chat, by the pattern of their line. */
const PASTING_MESSAGES: [RegExp, string][] = [
  [/^\s*```/, "remove the Markdown fence (```)"],
  [/^\s*\/[/*]/, 'comments start with "#" in YAML, and JSON has none'],
  [/[\u00a0\u2007\u202f]/, "this line has a no-break space; type a plain space in its place"],
  [/[\u2018\u2019\u201c\u201d]/, "this line has curly quotes; type straight ones"],
];

/** Each YAML document, or each of several JSON values in a row. */
export function* parseDocuments(text: string): Generator<Document.Parsed> {
  for (const [start, end] of jsonRanges(text) ?? [[0, text.length]]) {
    const part = text.slice(start, end);
    refuseOversized(part, start);
    // Duplicate keys and merges are left to the conversion, which knows the field path.
    const composer = new Composer({ schema: "core", uniqueKeys: false, merge: false });
    yield* composer.compose(yamlTokens(part, tooDeep, start), true, end);
  }
}

/** Only the first error, since later errors often just follow from it. */
export function syntaxError(
  document: Document.Parsed,
  text: string,
): { offset: number; message: string } | undefined {
  const unknownTags = document.warnings.filter(({ code }) => code === "TAG_RESOLVE_FAILED");
  const [error] = [...document.errors, ...unknownTags].toSorted((a, b) => a.pos[0] - b.pos[0]);
  if (!error) return undefined;
  const offset = unclosedQuote(document, error.pos[0]);
  const [line = ""] = text.slice(text.lastIndexOf("\n", offset) + 1).split("\n", 1);
  const reason =
    PASTING_MESSAGES.find(([sign]) => sign.test(line))?.[1] ??
    SYNTAX_MESSAGES[error.code] ??
    "unexpected text; check indentation and quotes";
  return { offset, message: `syntax error: ${reason}` };
}

/** An unclosed quote is noticed where the document ends, but is fixed where it opens. */
function unclosedQuote(document: Document.Parsed, errorOffset: number): number {
  let offset = errorOffset;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type?.startsWith("QUOTE") && range?.[1] === errorOffset) offset = range[0];
    },
  });
  return offset;
}

/** Parsing megabytes takes many seconds, so what is plainly too large is refused unparsed. */
function refuseOversized(text: string, start: number): void {
  let offset = start;
  for (const document of text.split(/^(?=---\s)/m)) {
    const content = document.replace(/^---/, "").replaceAll(/#.*|\s+/g, "");
    const mayBeList = /^[-[]|items["']?:/.test(content);
    if (content.length > MAX_BODY_BYTES && !mayBeList) throw new LimitExceeded(offset, TOO_LARGE);
    offset += document.length;
  }
}

/** Where each value is, if the text is nothing but JSON objects and arrays, as `jq` prints. */
function jsonRanges(text: string): [number, number][] | undefined {
  const ranges: [number, number][] = [];
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < text.length; index++) {
    const character = text.charAt(index);
    if (quoted) {
      if (character === "\\") index++;
      quoted = character !== '"';
    } else if (character === "{" || character === "[") {
      if (depth === 0) start = index;
      depth++;
    } else if (depth === 0) {
      if (character.trim()) return undefined;
    } else if (character === "}" || character === "]") {
      depth--;
      if (depth === 0) ranges.push([start, index + 1]);
    } else {
      quoted = character === '"';
    }
  }
  return depth === 0 ? ranges : undefined;
}
