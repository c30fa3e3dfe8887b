import { decodeJwt, decodeProtectedHeader } from "jose";
import type { Clock } from "../../../../shared/runtime/clock.ts";
import { CLOUDS, cloudOfAudience } from "../clouds.ts";
import { ArmError } from "../errors.ts";
import { type ArmRequest, type ArmResponse, reply } from "../http.ts";
import { guidFrom } from "../state/state.ts";
import type { Tokens } from "./tokens.ts";

export const IDENTITY_PATH = "/msi/token";

const DISCOVERY_PATH = /^\/([^/]+)\/v2\.0\/\.well-known\/openid-configuration$/;
const TOKEN_PATH = /^\/([^/]+)\/oauth2\/v2\.0\/token$/;
const JWT_BEARER = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
const LIFETIME_SECONDS = 24 * 60 * 60;

export function isSignInPath(path: string): boolean {
  if (path === IDENTITY_PATH || path === "/metadata/endpoints") return true;
  return DISCOVERY_PATH.test(path) || TOKEN_PATH.test(path);
}

/** Entra words its errors as OAuth does, not as ARM does. */
export function oauthResponse({ status, body, headers }: ArmError): ArmResponse {
  return reply(status, { error: body.code, error_description: body.message }, headers);
}

function invalidRequest(message: string, code = "invalid_request"): ArmError {
  return new ArmError(400, { code, message });
}

function invalidClient(message: string): ArmError {
  return new ArmError(401, { code: "invalid_client", message });
}

/** Entra ID and the managed identity endpoint. Every tenant and every client exists. */
export class SignIn {
  readonly identityHeader: string;

  constructor(
    private readonly tokens: Tokens,
    private readonly clock: Clock,
    private readonly origin: string,
  ) {
    this.identityHeader = tokens.sign("identity header");
  }

  serve(request: ArmRequest, url: URL): ArmResponse {
    const tenant = url.pathname.split("/")[1] ?? "";
    const isTokenRequest = TOKEN_PATH.test(url.pathname);
    const method = isTokenRequest ? "POST" : "GET";
    if (request.method !== method) throw invalidRequest(`${url.pathname} takes only ${method}.`);
    if (isTokenRequest) return this.clientCredentials(tenant, new URLSearchParams(request.body));
    if (url.pathname === IDENTITY_PATH) return this.managedIdentity(request, url.searchParams);
    return DISCOVERY_PATH.test(url.pathname) ? this.discovery(tenant) : this.metadata();
  }

  private discovery(tenant: string): ArmResponse {
    const authority = `${this.origin}/${tenant}`;
    return reply(200, {
      issuer: `${authority}/v2.0`,
      token_endpoint: `${authority}/oauth2/v2.0/token`,
      authorization_endpoint: `${authority}/oauth2/v2.0/authorize`,
      jwks_uri: `${authority}/discovery/v2.0/keys`,
    });
  }

  private metadata(): ArmResponse {
    return reply(200, {
      name: "Simulator",
      resourceManager: this.origin,
      microsoftGraphResourceId: this.origin,
      authentication: {
        loginEndpoint: this.origin,
        audiences: [this.origin],
        tenant: "common",
        identityProvider: "AAD",
      },
      suffixes: { keyVaultDns: "vault.invalid", storage: "storage.invalid" },
    });
  }

  private managedIdentity({ headers }: ArmRequest, query: URLSearchParams): ArmResponse {
    if (headers["x-identity-header"] !== this.identityHeader) {
      throw invalidClient("X-IDENTITY-HEADER is missing or wrong.");
    }
    const resource = query.get("resource");
    if (!resource || !query.has("api-version")) {
      throw invalidRequest("The query needs a resource and an api-version.");
    }
    const client = query.get("client_id") ?? query.get("mi_res_id") ?? "system-assigned";
    return reply(200, {
      token_type: "Bearer",
      access_token: this.issue(client, resource, { managedIdentity: true }),
      expires_on: String(this.expiry()),
      resource,
      client_id: client,
    });
  }

  private clientCredentials(tenant: string, form: URLSearchParams): ArmResponse {
    if (form.get("grant_type") !== "client_credentials") {
      throw invalidRequest("Only client_credentials is granted.", "unsupported_grant_type");
    }
    const client = form.get("client_id");
    if (!client) throw invalidRequest("The body needs a client_id.");
    const [, audience] = /^(\S+)\/\.default$/.exec(form.get("scope") ?? "") ?? [];
    if (!audience) throw invalidRequest("The scope must end in /.default.", "invalid_scope");

    const assertion = form.get("client_assertion");
    if (assertion && form.get("client_assertion_type") === JWT_BEARER) {
      this.checkAssertion(assertion, tenant, client, audience);
    } else if (!form.get("client_secret")) {
      throw invalidClient("The body needs a client_secret or a client_assertion.");
    }
    return reply(200, {
      token_type: "Bearer",
      access_token: this.issue(client, audience, { tid: tenant }),
      expires_in: LIFETIME_SECONDS,
      ext_expires_in: LIFETIME_SECONDS,
    });
  }

  private checkAssertion(
    assertion: string,
    tenant: string,
    client: string,
    audience: string,
  ): void {
    // The simulator's own origin belongs to no cloud in particular.
    const cloud = cloudOfAudience(audience);
    const exchanges = (cloud ? [cloud] : CLOUDS).map(({ exchangeAudience }) => exchangeAudience);
    const federated = this.tokens.verify(assertion);
    const valid = federated
      ? federated.managedIdentity === true &&
        exchanges.includes(federated.aud) &&
        !this.tokens.hasExpired(federated)
      : this.isCertificateAssertion(assertion, tenant, client);
    if (valid) return;
    throw invalidClient(
      "The assertion must be signed with the client's certificate, " +
        `or be a managed identity's token for ${exchanges.join(" or ")}.`,
    );
  }

  /** No certificate is registered here, so only the form can be checked, not the signature. */
  private isCertificateAssertion(assertion: string, tenant: string, client: string): boolean {
    try {
      const header = decodeProtectedHeader(assertion);
      const { iss, sub, aud } = decodeJwt(assertion);
      const signed =
        /^[RP]S256$/.test(header.alg ?? "") && Boolean(header.x5t ?? header["x5t#S256"]);
      const addressed = String(aud).startsWith(`${this.origin}/${tenant}/`);
      return signed && addressed && iss === client && sub === client;
    } catch {
      return false;
    }
  }

  private expiry(): number {
    return Math.floor(this.clock.now() / 1000) + LIFETIME_SECONDS;
  }

  private issue(appid: string, aud: string, claims: Record<string, unknown>): string {
    return this.tokens.issue({ aud, appid, oid: guidFrom(appid), exp: this.expiry(), ...claims });
  }
}
