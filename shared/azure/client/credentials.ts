import {
  AzureCliCredential,
  ClientAssertionCredential,
  ClientCertificateCredential,
  ClientSecretCredential,
  ManagedIdentityCredential,
  type TokenCredential,
} from "@azure/identity";
import { messageOf } from "../../runtime/log.ts";
import type { AzureSettings } from "../../runtime/settings.ts";
import { ArmError } from "./arm-error.ts";
import type { Cloud } from "./clouds.ts";
import type { Principal } from "../identity/resolve.ts";

/** @azure/identity keeps Entra's OAuth error code only in the text of its message. */
const REFUSED = /\b(invalid_client|unauthorized_client|invalid_request|invalid_grant)\b/;

/** The SDK would sleep between retries; here a retry is a scheduled message. */
const NO_RETRIES = { retryOptions: { maxRetries: 0 } };

/** A credential for the principal whose failures are ArmErrors, and never quote its secret. */
export function credentialFor(
  principal: Principal,
  cloud: Cloud,
  settings: AzureSettings,
): TokenCredential {
  let credential: TokenCredential | undefined;
  return {
    async getToken(scopes, options) {
      try {
        credential ??= create(principal, cloud, settings);
        return await credential.getToken(scopes, options);
      } catch (error) {
        if (error instanceof ArmError) throw error;
        const text = messageOf(error);
        const cause = principal.secret ? text.replaceAll(principal.secret, "[secret]") : text;
        const message = `could not sign in as ${principal.clientId}: ${cause}`;
        const severe = settings.signIn === "azure-cli" || REFUSED.test(text);
        throw new ArmError({ code: "SignInFailed", message, severe });
      }
    },
  };
}

/** The app's own managed identity, or another that is assigned to it. */
export function managedIdentity(
  clientId: string | undefined,
  settings: AzureSettings,
): TokenCredential {
  if (!settings.hasIdentityEndpoint) {
    throw refusal("this host has no managed identity: IDENTITY_ENDPOINT is not set");
  }
  return new ManagedIdentityCredential({ clientId, ...NO_RETRIES });
}

function create(principal: Principal, cloud: Cloud, settings: AzureSettings): TokenCredential {
  const { type, tenantId, clientId, secret = "" } = principal;
  if (settings.signIn === "azure-cli") return new AzureCliCredential({ tenantId });

  // The authority is ours to choose, so there is nothing to discover about it.
  const authorityHost = settings.authorityHost ?? cloud.authority;
  const options = { authorityHost, disableInstanceDiscovery: true, ...NO_RETRIES };
  switch (type) {
    case "ServicePrincipal":
    case "ManualServicePrincipal":
      return new ClientSecretCredential(tenantId, clientId, secret, options);
    case "ServicePrincipalCertificate":
      if (!secret.includes("BEGIN CERTIFICATE") || !secret.includes("PRIVATE KEY")) {
        throw refusal("clientSecret must hold a certificate and its private key, both as PEM");
      }
      return new ClientCertificateCredential(tenantId, clientId, { certificate: secret }, options);
    case "UserAssignedMSI":
      return managedIdentity(clientId, settings);
    case "WorkloadIdentity":
      return new ClientAssertionCredential(tenantId, clientId, assertion(cloud, settings), options);
    case "UserAssignedIdentityCredential":
      throw refusal(`${type} is not supported`);
  }
}

/** With no cluster to issue a service account token, the app's identity is the federated one. */
function assertion(cloud: Cloud, settings: AzureSettings): () => Promise<string> {
  const app = managedIdentity(settings.managedIdentityClientId, settings);
  return async () => (await app.getToken(`${cloud.exchangeAudience}/.default`))?.token ?? "";
}

function refusal(message: string): ArmError {
  return new ArmError({ code: "SignInFailed", message, severe: true });
}
