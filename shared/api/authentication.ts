import { createHash, timingSafeEqual } from "node:crypto";
import { StatusError } from "./status.ts";

const BEARER = /^Bearer +(.+)$/i;

/** Throws Unauthorized unless the request carries the token. */
export function authenticate(request: Request, token: string | undefined): void {
  if (!token)
    throw unauthorized("no token is configured, so everyone is refused; set SLIPWAY_API_TOKEN");
  const [, given] = BEARER.exec(request.headers.get("authorization") ?? "") ?? [];
  if (given === undefined) throw unauthorized('send a token, as "Authorization: Bearer TOKEN"');
  // Digests are of one length, so the time taken does not even tell the token's.
  if (!timingSafeEqual(digest(given), digest(token))) throw unauthorized("the token is not valid");
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function unauthorized(message: string): StatusError {
  return new StatusError("Unauthorized", message);
}
