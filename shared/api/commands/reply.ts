import { describeKey, type StoredObject } from "../../model/object.ts";
import { formatProblem, type Problem } from "../../model/problem.ts";
import { MAX_PROBLEMS } from "../../model/admission/limits.ts";
import { accepted, type Status, type StatusDetails, type StatusError } from "../status.ts";
import { keyOfTarget, type Target } from "../target.ts";
import { COMMAND_FORMAT } from "./command.ts";

const SUCCESSES = {
  created: { code: 201, text: "is created" },
  configured: { code: 200, text: "is configured" },
  unchanged: { code: 200, text: "is unchanged" },
  applied: { code: 200, text: "was applied by an earlier delivery of this command" },
  deleting: { code: 202, text: "is being deleted" },
  deleted: { code: 200, text: "is deleted" },
  reconciling: { code: 202, text: "has a run requested" },
  accepted: { code: 202, text: "had this request from an earlier delivery of this command" },
  superseded: { code: 200, text: "is left as a newer command made it" },
} as const;

/** What came of a command that was not refused. */
export interface Outcome {
  result: keyof typeof SUCCESSES;
  /** Absent when there is none. */
  object: StoredObject | undefined;
  warnings?: Problem[];
  /** For an action: its message, and the id of the request that it stored. */
  message?: string;
  request?: string;
}

/** A Kubernetes Status, with what HTTP would tell through the object and its headers. */
export interface Reply extends Status {
  format: typeof COMMAND_FORMAT;
  result: Outcome["result"] | "refused" | "malformed";
  details?: StatusDetails & { namespace?: string; uid?: string; generation?: number };
  warnings?: string[];
}

export function success(target: Target, outcome: Outcome): Reply {
  const { result, object, warnings = [], message, request } = outcome;
  const { code, text } = SUCCESSES[result];
  const key = keyOfTarget(target);
  const { uid, generation } = object?.metadata ?? {};
  return {
    format: COMMAND_FORMAT,
    ...accepted(message ?? `${describeKey(key)} ${text}`),
    code,
    result,
    details: { ...key, uid, generation, request },
    warnings: [...new Set(warnings.map(formatProblem))].slice(0, MAX_PROBLEMS),
  };
}

export function failure(result: "refused" | "malformed", { status }: StatusError): Reply {
  return { format: COMMAND_FORMAT, ...status, result };
}
