import type { z } from "zod";
import type { JsonObject } from "../json/merge-patch.ts";
import { formatPath, formatProblem, type FieldPath, type Problem } from "../problem.ts";
import { MAX_PROBLEMS } from "./limits.ts";
import { withoutRepairEffects, dropField, renameField, type Repair } from "./repairs.ts";
import { messageFor } from "./schema-messages.ts";
import { closest, REQUIRED } from "./wording.ts";

export interface Shape<T> {
  /** What parses once the faulty fields are repaired. Absent if a required one is lost. */
  value: T | undefined;
  problems: Problem[];
  repairs: Repair[];
}

/** Enough for a misspelt field inside a misspelt field, a bad value in that, and a clean pass. */
const ROUNDS = 4;

/** A problem, and for an unknown field the name that was probably meant. */
type ShapeProblem = Problem & ({ unknown: false } | { unknown: true; meant: string | undefined });

/** Parses a document, repairing it in place until the schema accepts it or nothing more helps. */
export function checkShape<T>(
  schema: z.ZodType<T>,
  document: JsonObject,
  secret = false,
): Shape<T> {
  // Keyed by their text, because a fault that cannot be repaired is found in every round.
  const problems = new Map<string, Problem>();
  const repairs: Repair[] = [];
  for (let round = 0; round < ROUNDS; round += 1) {
    const { value, faults } = parse(schema, document, secret);
    if (faults.length === 0) return { value, problems: [...problems.values()], repairs };

    const mistakes = withoutDuplicates(faults);
    for (const { path, message } of withoutRepairEffects(mistakes, repairs)) {
      problems.set(formatProblem({ path, message }), { path, message });
    }
    if (problems.size > MAX_PROBLEMS) break;
    for (const fault of mistakes) {
      const repair = fault.unknown
        ? renameField(document, fault.path, fault.meant)
        : dropField(document, fault.path);
      if (repair) repairs.push(repair);
    }
  }
  return { value: undefined, problems: [...problems.values()], repairs };
}

function parse<T>(
  schema: z.ZodType<T>,
  document: JsonObject,
  secret: boolean,
): { value: T | undefined; faults: ShapeProblem[] } {
  // Only the error hook sees the schema that refused a key. The issue keeps the same `keys` list.
  const knownFields = new Map<readonly string[], string[]>();
  const { data, error } = schema.safeParse(document, {
    error(issue) {
      if (issue.code === "unrecognized_keys") knownFields.set(issue.keys, fieldsOf(issue.inst));
      return messageFor(issue, secret);
    },
  });
  const faults = (error?.issues ?? []).flatMap((issue): ShapeProblem[] => {
    const path = issue.path.map((step) => (typeof step === "number" ? step : String(step)));
    if (issue.code !== "unrecognized_keys")
      return [{ path, message: issue.message, unknown: false }];
    return issue.keys.map((name) => unknownField(path, name, knownFields.get(issue.keys) ?? []));
  });
  return { value: data, faults };
}

function fieldsOf(schema: object | undefined): string[] {
  return schema && "shape" in schema ? Object.keys(schema.shape ?? {}) : [];
}

function unknownField(parent: FieldPath, name: string, known: readonly string[]): ShapeProblem {
  const meant = closest(name, known);
  const advice = meant ? `did you mean "${meant}"?` : "remove it, or check its indentation";
  return { path: [...parent, name], message: `unknown field; ${advice}`, unknown: true, meant };
}

/** A required field that is misspelt is one mistake, although the schema finds two. */
function withoutDuplicates(faults: ShapeProblem[]): ShapeProblem[] {
  const meant = new Set(
    faults.flatMap((fault) =>
      fault.unknown && fault.meant ? [formatPath([...fault.path.slice(0, -1), fault.meant])] : [],
    ),
  );
  return faults.filter(({ path, message }) => message !== REQUIRED || !meant.has(formatPath(path)));
}
