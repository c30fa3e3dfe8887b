import { createHash, timingSafeEqual } from "node:crypto";
import type { Clock } from "../../runtime/clock.ts";
import type { AuthSettings } from "../../runtime/auth-settings.ts";
import { StatusError } from "../status.ts";
import { Caller } from "./caller.ts";
import { entraVerifier } from "./entra.ts";

const BEARER = /^Bearer +(.+)$/i;
const JWT = /^[\w-]+\.[\w-]+\.[\w-]*$/;

/** Resolves with who made the request. Throws Unauthorized. */
export type Authenticate = (request: Request) => Promise<Caller>;

export function authenticator({ tokens, entra }: AuthSettings, clock: Clock): Authenticate {
  const known = tokens.map(({ token, name, roles }) => ({
    digest: digest(token),
    caller: new Caller(name, roles),
  }));
  const verify = entra && entraVerifier(entra, clock);

  return async (request) => {
    if (known.length === 0 && !verify) {
      throw unauthorized(
        "no way to sign in is configured, so everyone is refused; set SLIPWAY_ENTRA_TENANT_ID or SLIPWAY_API_TOKEN",
      );
    }
    const [, given] = BEARER.exec(request.headers.get("authorization") ?? "") ?? [];
    if (given === undefined) throw unauthorized('send a token, as "Authorization: Bearer TOKEN"');

    // Digests are of one length and all are compared, so the time taken tells nothing.
    const givenDigest = digest(given);
    const matches = known.filter((each) => timingSafeEqual(each.digest, givenDigest));
    if (matches[0]) return matches[0].caller;
    if (verify && JWT.test(given)) return verify(given);
    throw unauthorized("the token is not valid");
  };
}

/** To ignore these headers would carry a request out with more rights than its sender meant it to have. */
export function refuseImpersonation({ headers }: Request): void {
  const header = [...headers.keys()].find((name) => name.startsWith("impersonate-"));
  if (header === undefined) return;
  throw new StatusError(
    "Forbidden",
    `impersonation is not supported, so nothing was done; leave out what sets the header ${header}, such as kubectl's --as or Flux's serviceAccountName, and sign in with a token that has the roles you mean`,
  );
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function unauthorized(message: string): StatusError {
  return new StatusError("Unauthorized", message);
}
