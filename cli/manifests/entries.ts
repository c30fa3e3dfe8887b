import { MAX_BODY_BYTES } from "../../shared/model/admission/limits.ts";
import { formatProblem, type FieldPath, type Problem } from "../../shared/model/problem.ts";
import type { Diagnostic } from "./diagnostic.ts";
import { replacementWarnings, type Finding } from "./replacement-warnings.ts";
import type { Source } from "./sources.ts";
import { LimitExceeded, parseDocuments, syntaxError, TOO_LARGE } from "./syntax.ts";
import { locate, TreeBuilder, type Tree } from "./tree.ts";
import { expandVariables, PLACEHOLDER, type Expansion, type Variables } from "./variables.ts";

/** One object from the user's files. Nothing is known yet about what its fields hold. */
export interface Entry {
  value: Record<string, unknown>;
  /** Gives a problem with this object its file and line. */
  place(problem: Problem): Diagnostic;
  /** Whether a problem only follows from one already reported, such as an unset found. */
  isFollowOn(problem: Problem): boolean;
  /** About the variables that were replaced in it. */
  warnings(): Diagnostic[];
}

export interface ParsedFiles {
  entries: Entry[];
  problems: Diagnostic[];
}

/** The objects in one file, and whatever is wrong with it as YAML or JSON. */
export function readEntries(
  { file, text: original }: Source,
  variables: Variables | undefined,
): ParsedFiles {
  const expansion = expandVariables(original, variables);
  const unresolved = new Map(expansion.unresolved.map((found) => [found.placeholder, found]));
  const reading: ParsedFiles = { entries: [], problems: [] };
  const place = ({ offset, path, message }: Finding): Diagnostic => {
    const named = path.filter((step) => !hasPlaceholder(String(step)));
    return { file, line: expansion.lineAt(offset), path: named, message };
  };

  let findings: Finding[] = [];
  const builder = new TreeBuilder({
    problem: (offset, path, message) => findings.push({ offset, path, message }),
    // An unset variable counts only in a key or value, so that comments need no variables.
    text(text, path) {
      for (const [placeholder] of text.matchAll(PLACEHOLDER)) {
        const found = unresolved.get(placeholder);
        if (found) findings.push({ offset: found.offset, path, message: found.message });
      }
    },
  });

  try {
    for (const document of parseDocuments(expansion.text)) {
      const error = syntaxError(document, expansion.text);
      if (error) {
        const [start, , end] = document.range;
        const unset = expansion.unresolved.filter(({ offset }) => offset >= start && offset < end);
        for (const found of [error, ...unset]) reading.problems.push(place({ ...found, path: [] }));
        continue;
      }
      findings = [];
      const root = builder.build(document.contents);
      for (const [tree, path] of objectsIn(root, [])) {
        const message = refusalOf(tree);
        if (message === undefined) reading.entries.push(entryOf(tree, expansion, place));
        else if (tree.children || !hasPlaceholder(String(tree.value))) {
          findings.push({ offset: tree.offset, path, message });
        }
      }
      for (const finding of findings) reading.problems.push(place(finding));
    }
  } catch (error) {
    if (!(error instanceof LimitExceeded)) throw error;
    reading.problems.push(place({ offset: error.offset, path: [], message: error.message }));
  }
  return reading;
}

/** Unwraps arrays and `kind: List`, and skips empty documents. */
function* objectsIn(tree: Tree, path: FieldPath): Generator<[Tree, FieldPath]> {
  if (tree.value === null) return;
  const kind = tree.children?.get("kind")?.value;
  const items = tree.children?.get("items");
  if (Array.isArray(tree.value)) {
    for (const [index, item] of tree.children ?? []) yield* objectsIn(item, [...path, index]);
  } else if (items && typeof kind === "string" && kind.endsWith("List")) {
    yield* objectsIn(items, [...path, "items"]);
  } else {
    yield [tree, path];
  }
}

function refusalOf({ children, value, size }: Tree): string | undefined {
  if (!children) return "expected an object with apiVersion, kind and metadata";
  if (size > MAX_BODY_BYTES || Buffer.byteLength(JSON.stringify(value)) > MAX_BODY_BYTES) {
    return TOO_LARGE;
  }
  return undefined;
}

function entryOf(tree: Tree, expansion: Expansion, place: (finding: Finding) => Diagnostic): Entry {
  return {
    value: tree.value as Record<string, unknown>,
    place: (problem) => place({ ...problem, offset: locate(tree, problem.path).offset }),
    warnings: () => [...replacementWarnings(tree, expansion)].map(place),
    isFollowOn(problem) {
      const { value } = locate(tree, problem.path);
      return hasPlaceholder(formatProblem(problem) + (typeof value === "string" ? value : ""));
    },
  };
}

function hasPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}
