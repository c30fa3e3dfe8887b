import type { z } from "zod";
import type { Kind } from "../model/kind.ts";
import { describeConflicts, type Conflicts } from "../model/field-management/conflicts.ts";
import { formatPath, formatProblem, type FieldPath, type Problem } from "../model/problem.ts";
import { MAX_DEPTH } from "../model/admission/limits.ts";
import { quote, REQUIRED } from "../model/admission/wording.ts";

const CODES = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  AlreadyExists: 409,
  Conflict: 409,
  LengthRequired: 411,
  RequestEntityTooLarge: 413,
  UnsupportedMediaType: 415,
  Invalid: 422,
  FailedDependency: 424,
  InternalError: 500,
  ServiceUnavailable: 503,
} as const;

export type StatusReason = keyof typeof CODES;

export interface StatusCause {
  reason: "FieldValueRequired" | "FieldValueInvalid" | "FieldManagerConflict";
  /** As `formatPath` writes it. Empty when the cause is the object as a whole. */
  field: string;
  message: string;
}

export interface StatusDetails {
  name?: string;
  group?: string;
  /** As in Kubernetes: the kind when an object is invalid, and otherwise its plural. */
  kind?: string;
  causes?: StatusCause[];
  /** The id of the request that an action stored in the object, if any. */
  request?: string | undefined;
}

/** Kubernetes' answer to a request that returns no object. */
export interface Status {
  kind: "Status";
  apiVersion: "v1";
  metadata: Record<string, never>;
  status: "Success" | "Failure";
  message: string;
  reason?: StatusReason;
  details?: StatusDetails;
  code: number;
}

const ENVELOPE = { kind: "Status", apiVersion: "v1", metadata: {} } as const;

/** A refusal whose message is meant for the client. */
export class StatusError extends Error {
  override readonly name = "StatusError";

  constructor(
    readonly reason: StatusReason,
    message: string,
    readonly details?: StatusDetails,
  ) {
    super(message);
  }

  get status(): Status {
    const { message, reason, details } = this;
    return { ...ENVELOPE, status: "Failure", message, reason, details, code: CODES[reason] };
  }
}

export function accepted(message: string): Status {
  return { ...ENVELOPE, status: "Success", message, code: 202 };
}

export function badRequest(message: string): StatusError {
  return new StatusError("BadRequest", message);
}

/** A body that cannot be read as an object, because of one place in it. */
export function badField(path: FieldPath, message: string): StatusError {
  const problem = { path, message };
  return new StatusError("BadRequest", formatProblem(problem), { causes: [causeOf(problem)] });
}

/** Parses part of a request, or throws a BadRequest that names the first bad field. */
export function parseOrRefuse<T>(schema: z.ZodType<T>, value: unknown): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const { path = [], message = "is not valid" } = error.issues[0] ?? {};
  const steps = path.filter((step) => typeof step !== "symbol");
  throw badField(steps, message);
}

export function unavailable(message: string): StatusError {
  return new StatusError("ServiceUnavailable", message);
}

export function tooDeep(): StatusError {
  return badRequest(`the body is nested more than ${MAX_DEPTH} levels deep`);
}

export function notFound(kind: Kind, name: string): StatusError {
  return aboutObject("NotFound", kind, name, "not found");
}

export function alreadyExists(kind: Kind, name: string): StatusError {
  return aboutObject("AlreadyExists", kind, name, "already exists");
}

export function conflict(kind: Kind, name: string): StatusError {
  const what = "has changed since it was read; get it again and repeat the change";
  return aboutObject("Conflict", kind, name, what);
}

export function replaced(kind: Kind, name: string): StatusError {
  const what =
    "has another uid than the request names; remove the uid to mean whichever has this name";
  return aboutObject("Conflict", kind, name, what);
}

export function fieldConflicts(conflicts: Conflicts): StatusError {
  const causes = conflicts.listed.map(({ field, owner }): StatusCause => ({
    reason: "FieldManagerConflict",
    field,
    message: `conflict with ${owner}`,
  }));
  return new StatusError("Conflict", describeConflicts(conflicts), { causes });
}

export function tooLargeToStore(kind: Kind, name: string, why: string): StatusError {
  return aboutObject("RequestEntityTooLarge", kind, name, `is too large to store: ${why}`);
}

export function invalid(
  { group, kind }: Pick<Kind, "group" | "kind">,
  name: string,
  problems: Problem[],
): StatusError {
  const message = `${kind} ${quote(name)} is invalid: ${problems.map(formatProblem).join(", ")}`;
  return new StatusError("Invalid", message, { name, group, kind, causes: problems.map(causeOf) });
}

export function invalidList(problems: Problem[]): StatusError {
  const message = `the list is invalid: ${problems.map(formatProblem).join(", ")}`;
  return new StatusError("Invalid", message, { causes: problems.map(causeOf) });
}

function causeOf({ path, message }: Problem): StatusCause {
  const reason = message.startsWith(REQUIRED) ? "FieldValueRequired" : "FieldValueInvalid";
  return { reason, field: formatPath(path), message };
}

function aboutObject(reason: StatusReason, kind: Kind, name: string, what: string): StatusError {
  const { group, plural } = kind;
  const resource = group ? `${plural}.${group}` : plural;
  return new StatusError(reason, `${resource} ${quote(name)} ${what}`, {
    name,
    group,
    kind: plural,
  });
}

export function notServed({ url }: Request): StatusError {
  return new StatusError("NotFound", `nothing is served at ${quote(new URL(url).pathname)}`);
}
