import { admit } from "../../../shared/model/admission/admit.ts";
import { apiVersionOf, type Kind } from "../../../shared/model/kind.ts";
import type { StoredObject } from "../../../shared/model/object.ts";
import { formatProblem } from "../../../shared/model/problem.ts";

/** Admits an object of this kind, named `demo` in namespace `team`, over an earlier one if given. */
export function admitted(kind: Kind, content: object, earlier?: object) {
  const metadata = { name: "demo", ...(kind.namespaced && { namespace: "team" }) };
  const head = { apiVersion: apiVersionOf(kind), kind: kind.kind, metadata };
  const before = earlier && admit([kind], { ...head, ...earlier });
  const result = admit(
    [kind],
    { ...head, ...content },
    before?.ok ? (before.object as StoredObject) : undefined,
  );
  if (!result.ok) return { problems: result.problems.map(formatProblem) };
  return {
    problems: [],
    object: result.object,
    warnings: result.warnings.map(formatProblem),
    references: kind.references?.(result.object),
  };
}
