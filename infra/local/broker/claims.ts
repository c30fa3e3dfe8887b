import { createHmac, timingSafeEqual } from "node:crypto";
import { unescape } from "node:querystring";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { BrokerError } from "./errors.ts";

export const KEY_NAME = "slipway";

const TOKEN_PREFIX = "SharedAccessSignature ";

/** What one connection has proved that it may use, by sending signed tokens to $cbs. */
export class Claims {
  /** Expiry times by entity path. A claim covers everything below its path. */
  readonly #granted = new Map<string, number>();

  constructor(private readonly key: string) {}

  get isEmpty(): boolean {
    return this.#granted.size === 0;
  }

  grant(token: unknown): void {
    const { sr = "", se = "", sig = "", skn } = fieldsOf(token);
    // The signature covers the resource as the client encoded it.
    const expected = createHmac("sha256", this.key).update(`${sr}\n${se}`).digest();
    const given = Buffer.from(unescape(sig), "base64");
    if (skn !== KEY_NAME || given.length !== expected.length || !timingSafeEqual(given, expected)) {
      const advice = "use the connection string in endpoints.json";
      throw new BrokerError("unauthorized", `the token's signature is not valid: ${advice}`);
    }
    const expiry = Number(se) * SECOND;
    if (!(expiry > Date.now())) throw new BrokerError("unauthorized", "the token has expired");
    this.#granted.set(entityPath(unescape(sr)), expiry);
  }

  require(path: string): void {
    for (const [scope, expiry] of this.#granted) {
      const covers = scope === "" || `${path}/`.startsWith(`${scope}/`);
      if (covers && expiry > Date.now()) return;
    }
    throw new BrokerError("unauthorized", `no valid token has been sent for "${path}"`);
  }
}

/** Clients name an entity by its path or by its whole URL. */
export function entityPath(address: string): string {
  return address
    .toLowerCase()
    .replace(/^[a-z]+:\/\/[^/]*/, "")
    .replace(/^\/|\/$/g, "");
}

function fieldsOf(token: unknown): Record<string, string | undefined> {
  if (typeof token !== "string" || !token.startsWith(TOKEN_PREFIX)) return {};
  const pairs = token.slice(TOKEN_PREFIX.length).matchAll(/([^&=]+)=([^&]*)/g);
  return Object.fromEntries([...pairs].map(([, name = "", value]) => [name, value]));
}
