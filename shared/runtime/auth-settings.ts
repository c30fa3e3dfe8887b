import { z } from "zod";

export interface StaticToken {
  name: string;
  token: string;
  roles: string[];
}

export interface EntraSettings {
  jwksUri: string;
  issuers: string[];
  audiences: string[];
}

export interface AuthSettings {
  tokens: StaticToken[];
  entra: EntraSettings | undefined;
}

const token = z.string().min(16, "must be at least 16 characters");
const role = z
  .string()
  .regex(/^(reader|operator|admin)(:[a-z\d-]+)?$/, "must be reader, operator or admin[:NAMESPACE]");

export const commaList = z.string().transform((text) => text.split(",").map((item) => item.trim()));

const staticTokens = z
  .string()
  .transform((text, context): unknown => {
    try {
      return JSON.parse(text);
    } catch {
      // The parser's own message would quote a token.
      context.addIssue('must be JSON, such as [{"name": "ci", "token": "…", "roles": ["reader"]}]');
      return z.NEVER;
    }
  })
  .pipe(z.array(z.strictObject({ name: z.string().min(1), token, roles: z.array(role).min(1) })));

export const authVariables = z.object({
  SLIPWAY_API_TOKEN: token.optional(),
  SLIPWAY_STATIC_TOKENS: staticTokens.optional(),
  SLIPWAY_ENTRA_TENANT_ID: z.guid("must be the tenant's GUID").optional(),
  SLIPWAY_ENTRA_AUDIENCE: commaList.optional(),
  SLIPWAY_ENTRA_ISSUER: commaList.optional(),
  SLIPWAY_ENTRA_JWKS_URI: z
    .string()
    .regex(/^(https:\/\/|http:\/\/127\.0\.0\.1[:/])/, "must be https://, or http:// on 127.0.0.1")
    .refine((text) => URL.canParse(text), "must be a URL")
    .optional(),
});

type AuthVariables = z.infer<typeof authVariables>;

export function authMistakes(given: Record<string, string | undefined>): string[] {
  const needed = ["SLIPWAY_ENTRA_TENANT_ID", "SLIPWAY_ENTRA_AUDIENCE"] as const;
  const wantsEntra = Object.keys(authVariables.shape).some(
    (name) => name.startsWith("SLIPWAY_ENTRA_") && given[name],
  );
  const missing = wantsEntra ? needed.filter((name) => !given[name]) : [];
  return missing.map((name) => `${name}: is required with the other SLIPWAY_ENTRA_ settings`);
}

export function authSettings(given: AuthVariables): AuthSettings {
  const { SLIPWAY_API_TOKEN: adminToken, SLIPWAY_STATIC_TOKENS: others = [] } = given;
  const admin = adminToken ? [{ name: "api-token", token: adminToken, roles: ["admin"] }] : [];
  const tokens = [...admin, ...others];

  const { SLIPWAY_ENTRA_AUDIENCE: audiences } = given;
  const tenant = given.SLIPWAY_ENTRA_TENANT_ID?.toLowerCase();
  if (!tenant || !audiences) return { tokens, entra: undefined };
  const authority = `https://login.microsoftonline.com/${tenant}`;
  // The app registration, not the client, decides which of the two versions of token is issued.
  const issuers = [`${authority}/v2.0`, `https://sts.windows.net/${tenant}/`];
  const entra = {
    audiences,
    issuers: given.SLIPWAY_ENTRA_ISSUER ?? issuers,
    jwksUri: given.SLIPWAY_ENTRA_JWKS_URI ?? `${authority}/discovery/v2.0/keys`,
  };
  return { tokens, entra };
}
