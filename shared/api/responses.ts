import { WrongStateError } from "../operations/backups.ts";
import { messageOf, type Log } from "../runtime/log.ts";
import { TimeoutError } from "../runtime/timeout.ts";
import { BadContinuationError, SuspendedError } from "../store/errors.ts";
import type { Caller } from "./auth/caller.ts";
import { badRequest, StatusError, unavailable } from "./status.ts";
import { formatWarnings } from "./warnings.ts";
import type { WriteResult } from "./writes.ts";

const TIMED_OUT = "the request timed out, and a write may or may not have been stored; try again";
const INTERNAL = "an internal error occurred; the server's log has the cause";

export function json(body: object, status = 200): Response {
  // An answer may hold a Secret, and is out of date as soon as a run ends.
  return Response.json(body, { status, headers: { "Cache-Control": "no-store" } });
}

export function writeResponse({ object, warnings }: WriteResult, status = 200): Response {
  const response = json(object, status);
  for (const warning of formatWarnings(warnings)) response.headers.append("Warning", warning);
  return response;
}

export function errorResponse({ status }: StatusError): Response {
  const response = json(status, status.code);
  if (status.reason === "Unauthorized") response.headers.set("WWW-Authenticate", "Bearer");
  return response;
}

/** Answers an error. An unexpected error's details go only to the log. */
export function respondToError(
  error: unknown,
  { method, url }: Request,
  log: Log,
  caller?: Caller,
): Response {
  const path = new URL(url).pathname;
  if (error instanceof StatusError) {
    const { code, reason } = error.status;
    // The host keeps no record of a request that was answered.
    if (code === 401 || code === 403)
      log.warn("request refused", { by: caller?.name, method, path, reason });
    return errorResponse(error);
  }
  if (error instanceof BadContinuationError) return errorResponse(badRequest(error.message));
  if (error instanceof WrongStateError)
    return errorResponse(new StatusError("Conflict", error.message));
  if (error instanceof SuspendedError) return errorResponse(unavailable(error.message));

  const stack = error instanceof Error ? error.stack : undefined;
  log.error("request failed", {
    method,
    path,
    error: messageOf(error),
    stack,
  });
  if (error instanceof TimeoutError) return errorResponse(unavailable(TIMED_OUT));
  return errorResponse(new StatusError("InternalError", INTERNAL));
}
