import type { Node, Pipeline, Term } from "./syntax.ts";

/** The data fields that these nodes refer to directly: `.a.b` and `$.a.b` are both `a.b`. */
export function* rootFields(nodes: Node[], dotIsRoot = true): Iterable<string> {
  for (const node of nodes) {
    if ("pipeline" in node && node.pipeline) yield* inPipeline(node.pipeline, dotIsRoot);
    if (!("body" in node)) continue;
    yield* rootFields(node.body, dotIsRoot && node.kind === "if");
    yield* rootFields(node.otherwise, dotIsRoot);
  }
}

function* inPipeline({ commands }: Pipeline, dotIsRoot: boolean): Iterable<string> {
  for (const term of commands.flatMap(({ head, args }) => [head, ...args])) {
    if (term.kind === "group") yield* inPipeline(term.pipeline, dotIsRoot);
    else if (isRoot(term, dotIsRoot) && term.fields.length > 0) yield term.fields.join(".");
  }
}

function isRoot(term: Term, dotIsRoot: boolean): boolean {
  return term.kind === "dot" ? dotIsRoot : term.kind === "variable" && term.name === "$";
}
