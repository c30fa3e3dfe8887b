/** Header names are in lower case, in both directions. */
export interface ArmRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export interface ArmResponse {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export type JsonObject = Record<string, unknown>;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function reply(
  status: number,
  body?: unknown,
  headers: Record<string, string> = {},
): ArmResponse {
  if (body === undefined) return { status, headers: { ...headers }, body: "" };
  return {
    status,
    headers: { "content-type": "application/json; charset=utf-8", ...headers },
    body: JSON.stringify(body),
  };
}

/** Rounds up to the millisecond, so that a client that obeys the header is never early. */
export function retryAfter(seconds: number): Record<string, string> {
  return { "retry-after": String(Math.ceil(seconds * 1000) / 1000) };
}
