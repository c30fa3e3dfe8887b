export type FieldPath = readonly (string | number)[];

/** One thing that is wrong with an object, or worth a warning. */
export interface Problem {
  path: FieldPath;
  /** What is wrong and what to do about it, without the path. */
  message: string;
}

const PLAIN_NAME = /^[A-Za-z_][\w-]*$/;
const PATH_STEP = /\[(\d+)\]|\[("(?:[^"\\]|\\.)*")\]|([^.[\]]+)/g;

/** `spec.subnets[1].name`, or `metadata.labels["a.b/c"]` for a key that is not a plain name. */
export function formatPath(path: FieldPath): string {
  const steps = path.map((step, index) => {
    if (typeof step === "number") return `[${step}]`;
    if (!PLAIN_NAME.test(step)) return `[${JSON.stringify(step)}]`;
    return index === 0 ? step : `.${step}`;
  });
  return steps.join("");
}

/** The inverse of {@link formatPath}. */
export function parsePath(text: string): FieldPath {
  return [...text.matchAll(PATH_STEP)].map(([, index, quoted, name = ""]) => {
    if (index !== undefined) return Number(index);
    return quoted === undefined ? name : String(JSON.parse(quoted));
  });
}

export function formatProblem({ path, message }: Problem): string {
  return path.length === 0 ? message : `${formatPath(path)}: ${message}`;
}

/** Prefixes the paths of problems that were found inside a block. */
export function under(block: FieldPath, problems: Iterable<Problem>): Problem[] {
  return [...problems].map(({ path, message }) => ({ path: [...block, ...path], message }));
}
