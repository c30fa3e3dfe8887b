export const MAX_BODY_BYTES = 1024 * 1024;
/** An apply sends an object, its record of that object, and a null for each field that it drops. */
export const MAX_APPLY_BYTES = 3 * MAX_BODY_BYTES;
export const MAX_ANNOTATION_BYTES = 256 * 1024;
/** Room for the names of all the fields that a body can hold. */
export const MAX_MANAGED_FIELDS_BYTES = 1.5 * MAX_BODY_BYTES;
export const MAX_DEPTH = 100;
/** The most problems reported about one object. */
export const MAX_PROBLEMS = 50;

/** Whether maps and lists nest more than {@link MAX_DEPTH} levels, as they do in a cycle. */
export function nestsTooDeeply(value: unknown): boolean {
  const pending = [{ value, depth: 1 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (typeof next.value !== "object" || next.value === null) continue;
    if (next.depth > MAX_DEPTH) return true;
    for (const child of Object.values(next.value)) {
      pending.push({ value: child, depth: next.depth + 1 });
    }
  }
  return false;
}
