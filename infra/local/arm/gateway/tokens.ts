import { createHmac } from "node:crypto";
import type { Clock } from "../../../../shared/runtime/clock.ts";
import { CLOUDS } from "../clouds.ts";
import { type ArmError, gatewayError } from "../errors.ts";

export interface Claims {
  aud: string;
  /** The principal, for whom requests are counted. */
  appid: string;
  /** In seconds since the epoch. A token without it does not expire. */
  exp?: number;
  [claim: string]: unknown;
}

export const ARM_AUDIENCE = "https://management.azure.com";

function encode(value: unknown): string {
  return Buffer.from(JSON.stringify(value)).toString("base64url");
}

/** Signs and checks JWTs. It uses no WebCrypto, whose real I/O a virtual clock cannot wait for. */
export class Tokens {
  private readonly armAudiences: string[];

  constructor(
    private readonly key: string,
    private readonly clock: Clock,
    private readonly origin: string,
  ) {
    this.armAudiences = [origin, ...CLOUDS.flatMap(({ armAudiences }) => armAudiences)];
  }

  sign(text: string): string {
    return createHmac("sha256", this.key).update(text).digest("base64url");
  }

  issue(claims: Claims): string {
    const content = `${encode({ alg: "HS256", typ: "JWT" })}.${encode(claims)}`;
    return `${content}.${this.sign(content)}`;
  }

  /** The claims of a token that was issued here, whether or not it has expired. */
  verify(token: string): Claims | undefined {
    const [header, payload = "", signature, ...rest] = token.split(".");
    if (rest.length > 0 || signature !== this.sign(`${header}.${payload}`)) return undefined;
    return JSON.parse(Buffer.from(payload, "base64url").toString()) as Claims;
  }

  hasExpired({ exp }: Claims): boolean {
    return exp !== undefined && exp * 1000 <= this.clock.now();
  }

  /** The principal behind a request to ARM. */
  authenticate(authorization: string | undefined): string {
    const [, token] = /^Bearer (\S+)$/i.exec(authorization ?? "") ?? [];
    if (!token) throw this.refusal("AuthenticationFailed", "The request has no bearer token.");
    const claims = this.verify(token);
    if (!claims) throw this.refusal("InvalidAuthenticationToken", "The token was not issued here.");
    if (this.hasExpired(claims)) {
      throw this.refusal("ExpiredAuthenticationToken", "The token has expired.");
    }
    if (!this.armAudiences.includes(claims.aud.replace(/\/+$/, ""))) {
      const message = `The token is for ${claims.aud}, not for ${this.armAudiences.join(" or ")}.`;
      throw this.refusal("InvalidAuthenticationTokenAudience", message);
    }
    return claims.appid;
  }

  private refusal(code: string, message: string): ArmError {
    const challenge = `Bearer authorization_uri="${this.origin}/common", error="invalid_token"`;
    return gatewayError(401, code, message, { "www-authenticate": challenge });
  }
}
