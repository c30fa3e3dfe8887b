import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { exportJWK, generateKeyPair, SignJWT, type JWTPayload } from "jose";

export const TENANT = "00000000-0000-4000-8000-00000000000a";
export const AUDIENCE = "api://slipway";

/** Stands in for Microsoft Entra ID: it publishes a signing key on loopback, and signs with it. */
export async function startIssuer(now: () => number) {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const keys = [{ ...(await exportJWK(publicKey)), kid: "one", use: "sig" }];
  const server = createServer((_, response) => response.end(JSON.stringify({ keys })));
  await once(server.listen(0, "127.0.0.1"), "listening");

  const claimsFor = (roles: string[], overrides: JWTPayload = {}): JWTPayload => ({
    iss: `https://login.microsoftonline.com/${TENANT}/v2.0`,
    aud: AUDIENCE,
    exp: Math.floor(now() / 1000) + 3600,
    oid: "1234",
    preferred_username: "someone@example.com",
    roles,
    ...overrides,
  });
  return {
    settings: {
      SLIPWAY_ENTRA_TENANT_ID: TENANT,
      SLIPWAY_ENTRA_AUDIENCE: AUDIENCE,
      SLIPWAY_ENTRA_JWKS_URI: `http://127.0.0.1:${(server.address() as AddressInfo).port}/keys`,
    },
    claimsFor,
    token: (roles: string[], overrides?: JWTPayload, key = privateKey) =>
      new SignJWT(claimsFor(roles, overrides))
        .setProtectedHeader({ alg: "RS256", kid: "one" })
        .sign(key),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
