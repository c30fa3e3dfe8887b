import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { withoutVerdict } from "../engine/kstatus/additions.ts";
import type { Kind } from "../model/kind.ts";
import type { JsonObject } from "../model/json/merge-patch.ts";
import type { StoredObject } from "../model/object.ts";
import type { Problem } from "../model/problem.ts";
import { fieldAt } from "../model/json/json-values.ts";
import { MAX_PROBLEMS } from "../model/admission/limits.ts";
import { plainData } from "../model/admission/plain-data.ts";
import { checkShape } from "../model/admission/shape.ts";
import { invalid } from "./status.ts";

const RESERVED = "is Slipway's record of what exists, and cannot be changed; send it as it is";

/** The live object with the document's status, or undefined if that changes nothing. */
export function withAdmittedStatus(
  kind: Kind,
  document: JsonObject,
  live: StoredObject,
): StoredObject | undefined {
  const { data, problems: dataProblems } = plainData(document);
  const given = { status: withoutVerdict(kind, data["status"], live) };
  if (dataProblems.length === 0 && isDeepStrictEqual(given.status, live["status"]))
    return undefined;

  const reserved = changedReservedFields(kind, given, live);
  const schema = z.object({ status: (kind.status ?? z.never()).optional() });
  const { value, problems: shapeProblems } = checkShape(schema, given);
  const problems = [...dataProblems, ...reserved, ...shapeProblems].slice(0, MAX_PROBLEMS);
  if (!value || problems.length > 0) throw invalid(kind, live.metadata.name, problems);
  return { ...live, status: value.status };
}

function changedReservedFields(kind: Kind, given: JsonObject, live: StoredObject): Problem[] {
  return (kind.reservedStatus ?? [])
    .map((field) => ["status", field])
    .filter((path) => !isDeepStrictEqual(fieldAt(given, path), fieldAt(live, path)))
    .map((path) => ({ path, message: RESERVED }));
}
