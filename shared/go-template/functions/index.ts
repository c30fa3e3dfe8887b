import { closest, distance } from "fastest-levenshtein";
import { excerpt, Fault } from "../fault.ts";
import { builtins } from "./builtins.ts";
import type { TemplateFunction } from "./call.ts";
import { dicts } from "./dicts.ts";
import { encodings } from "./encodings.ts";
import { lists } from "./lists.ts";
import { logic } from "./logic.ts";
import { numbers } from "./numbers.ts";
import { patterns } from "./patterns.ts";
import { strings } from "./strings.ts";

const TABLES = [builtins, dicts, encodings, lists, logic, numbers, patterns, strings];

/** Sprig's `mustX` reports failures as errors. Here every function does, so it is an alias of `X`. */
const WITH_MUST_FORM = `append prepend push first last rest initial reverse uniq without has compact
  slice merge mergeOverwrite deepCopy toJson toPrettyJson toRawJson regexMatch regexFind
  regexFindAll regexReplaceAll regexReplaceAllLiteral regexSplit`.split(/\s+/);

const NOT_REPEATABLE =
  /^(?:now|ago|date(?:_?in_?zone|_?modify)?|htmlDate\w*|rand\w+|shuffle|uuidv4|env|expandenv|getHostByName|gen[A-Z]\w+|bcrypt|htpasswd|encryptAES)$/i;

export const FUNCTIONS: ReadonlyMap<string, TemplateFunction> = new Map(
  TABLES.flatMap((table) => Object.entries(table)),
);

export function functionNamed(name: string): TemplateFunction {
  const plain = WITH_MUST_FORM.find((candidate) => name === mustForm(candidate));
  const definition = FUNCTIONS.get(plain ?? name);
  if (definition) return definition;
  if (NOT_REPEATABLE.test(name)) {
    throw new Fault(
      `function ${excerpt(name)} is not allowed: its result depends on more than its arguments`,
    );
  }
  const nearest = closest(name.slice(0, 40), [...FUNCTIONS.keys()]);
  const hint = distance(name, nearest) === 1 ? `; did you mean ${nearest}?` : "";
  throw new Fault(`function ${excerpt(name)} is not defined${hint}`);
}

function mustForm(name: string): string {
  return `must${name.charAt(0).toUpperCase()}${name.slice(1)}`;
}
