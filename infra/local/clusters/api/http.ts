import type { Json } from "./object.ts";

export interface ApiRequest {
  method: string;
  /** With the query. */
  path: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | undefined;
  /** The subject of a client certificate that the server's authority signed. */
  user?: User | undefined;
}

export interface User {
  name: string;
  groups: string[];
}

export interface ApiReply {
  status: number;
  /** Text is sent as it is, and a map as JSON. */
  body: Json | string;
}

const REASONS = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  AlreadyExists: 409,
  Conflict: 409,
  RequestEntityTooLarge: 413,
  UnsupportedMediaType: 415,
  Invalid: 422,
  TooManyRequests: 429,
  InternalError: 500,
};

export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly reason: keyof typeof REASONS,
    message: string,
    readonly details?: Json,
  ) {
    super(message);
  }

  toReply(): ApiReply {
    const { reason, message, details } = this;
    const code = REASONS[reason];
    const body = { kind: "Status", apiVersion: "v1", metadata: {}, status: "Failure" };
    return { status: code, body: { ...body, message, reason, details, code } };
  }
}

export function noSuchPath(): ApiError {
  return new ApiError("NotFound", "the server could not find the requested resource");
}

export function parseBody({ body = "", headers }: ApiRequest): unknown {
  const type = headers["content-type"] ?? "application/json";
  if (!/json|apply-patch/.test(type)) {
    throw new ApiError("UnsupportedMediaType", `the simulated API server reads JSON, not ${type}`);
  }
  try {
    return body === "" ? {} : JSON.parse(body);
  } catch {
    throw new ApiError("BadRequest", "the body of the request is not JSON");
  }
}

export function textOf({ body }: ApiReply): string {
  return typeof body === "string" ? body : JSON.stringify(body);
}
