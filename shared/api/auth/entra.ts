import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from "jose";
import { z } from "zod";
import type { Clock } from "../../runtime/clock.ts";
import { messageOf } from "../../runtime/log.ts";
import type { EntraSettings } from "../../runtime/auth-settings.ts";
import { StatusError } from "../status.ts";
import { Caller } from "./caller.ts";

const CLOCK_TOLERANCE_SECONDS = 30;

const text = z.string().optional().catch(undefined);
const claims = z.object({
  roles: z.array(z.string()).catch([]),
  // People, in version 2 and version 1 tokens; then applications, likewise.
  preferred_username: text,
  upn: text,
  azp: text,
  appid: text,
  oid: text,
  sub: text,
});

/** Checks a Microsoft Entra ID access token: its signature, issuer, audience and lifetime. */
export function entraVerifier(
  { jwksUri, issuers, audiences }: EntraSettings,
  clock: Clock,
): (token: string) => Promise<Caller> {
  const keys = signingKeys(jwksUri);
  return async (token) => {
    const { payload } = await jwtVerify(token, keys, {
      algorithms: ["RS256"],
      issuer: issuers,
      audience: audiences,
      requiredClaims: ["exp"],
      currentDate: new Date(clock.now()),
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      if (error instanceof StatusError) throw error;
      throw new StatusError("Unauthorized", `the token is not valid: ${messageOf(error)}`);
    });
    const { roles, preferred_username: user, upn, azp, appid, oid, sub } = claims.parse(payload);
    // A name can pass to someone else; the object id cannot.
    return new Caller(`${user ?? upn ?? azp ?? appid ?? "unnamed"} (${oid ?? sub})`, roles);
  };
}

/** Keys are cached, and fetched again for an unknown key id, at most every 30 s. */
function signingKeys(jwksUri: string): JWTVerifyGetKey {
  const remote = createRemoteJWKSet(new URL(jwksUri));
  return (header, token) =>
    remote(header, token).catch((error: unknown) => {
      const isTokensFault =
        error instanceof errors.JWKSNoMatchingKey ||
        error instanceof errors.JWKSMultipleMatchingKeys;
      if (isTokensFault) throw error;
      // A 401 would have the client throw away a token that is probably good.
      throw new StatusError("ServiceUnavailable", "the issuer's signing keys could not be fetched");
    });
}
