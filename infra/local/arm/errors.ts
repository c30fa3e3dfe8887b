import { type ArmResponse, reply } from "./http.ts";

export interface ErrorBody {
  code: string;
  message: string;
  target?: string | undefined;
  details?: ErrorBody[];
}

/** An ARM error. The gateway catches it and turns it into an HTTP response. */
export class ArmError extends Error {
  constructor(
    readonly status: number,
    readonly body: ErrorBody,
    readonly headers: Record<string, string> = {},
  ) {
    super(body.message);
    this.name = "ArmError";
  }

  toResponse(): ArmResponse {
    return reply(this.status, { error: this.body }, this.headers);
  }
}

/** ARM's gateway answers without `details`, and names itself in a header. */
export function gatewayError(
  status: number,
  code: string,
  message: string,
  headers: Record<string, string> = {},
): ArmError {
  return new ArmError(status, { code, message }, { "x-ms-failure-cause": "gateway", ...headers });
}

/** The network provider always sends `details`, if only an empty list. */
export function providerError(status: number, code: string, message: string): ArmError {
  return new ArmError(status, { code, message, details: [] });
}

export function badRequest(code: string, message: string): ArmError {
  return providerError(400, code, message);
}

/** A 429 that is not throttling: the cause is in its one detail. */
export function retryableError(cause: ErrorBody, headers: Record<string, string> = {}): ArmError {
  const body = { code: "RetryableError", message: "The call can be retried.", details: [cause] };
  return new ArmError(429, body, { "x-ms-failure-cause": "service", ...headers });
}

export function notFound(id: string): ArmError {
  return providerError(404, "NotFound", `There is no resource ${id}.`);
}

export function methodNotAllowed(method: string, path: string): ArmError {
  return gatewayError(405, "MethodNotAllowed", `${path} does not take ${method}.`);
}
