import { parsePath, type Problem } from "../../../../model/problem.ts";

/** One step of an ARM id. It cannot climb out of the path that it is put in. */
const STEP = String.raw`(?!\.+(?:/|$))[^/?#%\\\s]+`;
const GROUP = `/subscriptions/${STEP}/resourceGroups/${STEP}`;

export const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function problem(path: string, message: string): Problem {
  return { path: parsePath(path), message };
}

/** Whether text has the shape of a template, in which `*` is one step and GROUP a group's id. */
export function hasShape(text: string, template: string): boolean {
  const pattern = template.replaceAll(".", "\\.").replaceAll("*", STEP).replace("GROUP", GROUP);
  return new RegExp(`^${pattern}$`, "i").test(text);
}

export function* idProblems(path: string, id: string | undefined, type: string): Iterable<Problem> {
  if (id === undefined || hasShape(id, `GROUP/providers/${type}/*`)) return;
  yield problem(
    path,
    `must be an id such as /subscriptions/ID/resourceGroups/GROUP/providers/${type}/NAME`,
  );
}

/** The indexes of the values that an earlier one repeats. */
export function repeatsIn(values: (string | number | undefined)[]): number[] {
  const keys = values.map((value) => value?.toString().toLowerCase());
  return keys.flatMap((key, index) =>
    key !== undefined && keys.indexOf(key) < index ? index : [],
  );
}
