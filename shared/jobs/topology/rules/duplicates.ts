import { formatPath, type FieldPath, type Problem } from "../../../model/problem.ts";

/** A problem for each item of the list at the path whose name an earlier item has. */
export function* duplicateProblems<Field extends string>(
  path: FieldPath,
  items: readonly Record<Field, string>[] | undefined,
  field: Field,
): Iterable<Problem> {
  const first = new Map<string, number>();
  for (const [index, { [field]: name }] of (items ?? []).entries()) {
    const earlier = first.get(name);
    if (earlier === undefined) {
      first.set(name, index);
      continue;
    }
    yield {
      path: [...path, index, field],
      message: `"${name}" is already the ${field} of ${formatPath([...path.slice(-1), earlier])}; each must have its own`,
    };
  }
}
