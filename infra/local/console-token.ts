import { createHmac } from "node:crypto";

/**
 * A link ends up in terminals and browser histories, so its token is only an operator's. It is
 * derived one way from the admin's, which keeps an open tab signed in across a restart.
 */
function consoleToken(apiToken: string): string {
  return createHmac("sha256", apiToken).update("console").digest("hex").slice(0, 32);
}

export function consoleLink(api: string, apiToken: string): string {
  return `${api}/console/#token=${consoleToken(apiToken)}`;
}

/** Adds it to the user's SLIPWAY_STATIC_TOKENS. A faulty value stays, for the app to explain. */
export function withConsoleToken(given: string | undefined, apiToken: string): string {
  const own = { name: "console", token: consoleToken(apiToken), roles: ["operator"] };
  if (!given) return JSON.stringify([own]);
  try {
    const others: unknown = JSON.parse(given);
    return Array.isArray(others) ? JSON.stringify([...others, own]) : given;
  } catch {
    return given;
  }
}
