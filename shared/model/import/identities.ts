import { fieldAt, textAt } from "../json/json-values.ts";
import { describeKey, keyOf, type StoredObject } from "../object.ts";
import type { ImportRules, SourceCluster } from "./rules.ts";

const WITH_SECRET = ["ServicePrincipal", "ManualServicePrincipal", "ServicePrincipalCertificate"];
const WITHOUT_SECRET = ["WorkloadIdentity", "UserAssignedMSI"];

const USE_ANOTHER =
  "apply an AzureClusterIdentity of the same name to Slipway first, with a Secret or as a WorkloadIdentity";

export const identityRules: ImportRules = {
  obstacles: (source) =>
    identitiesOf(source).flatMap((identity) => {
      const fault = faultOf(identity, source);
      return fault ? `${describeKey(keyOf(identity))} ${fault}` : [];
    }),
  notes: (source) =>
    identitiesOf(source).flatMap((identity) => {
      const type = textAt(identity, "spec.type") ?? "";
      if (!WITHOUT_SECRET.includes(type)) return [];
      return ownSignInNote(identity, type, textAt(identity, "spec.clientID") ?? "");
    }),
};

/** For credentials that have no secret. At the source, they worked because of where CAPZ runs. */
export function ownSignInNote(holder: StoredObject, type: string, clientId: string): string {
  const need =
    type === "UserAssignedMSI"
      ? `assign the managed identity ${clientId} to Slipway's function app`
      : `give ${clientId} a federated credential for Slipway's managed identity`;
  return `${describeKey(keyOf(holder))} has no secret, so it signs in with Slipway's own credentials, which importing it as an admin approves; ${need}`;
}

/** Undefined if the Secret lacks the key. */
export function textInSecret(secret: StoredObject | undefined, key: string): string | undefined {
  const value = fieldAt(secret, ["data", key]);
  return typeof value === "string" ? Buffer.from(value, "base64").toString() : undefined;
}

function identitiesOf({ objects }: SourceCluster): StoredObject[] {
  return objects.filter(({ kind }) => kind === "AzureClusterIdentity");
}

function faultOf(identity: StoredObject, { objects }: SourceCluster): string | undefined {
  const type = textAt(identity, "spec.type") ?? "";
  if (WITHOUT_SECRET.includes(type)) return undefined;
  if (!WITH_SECRET.includes(type))
    return `is of type ${type}, whose credentials are in CAPZ's own pod; ${USE_ANOTHER}`;
  if (textAt(identity, "spec.certPath"))
    return "reads its certificate from CAPZ's own pod; put that in a Secret, as PEM, and set spec.clientSecret in place of spec.certPath";

  const name = textAt(identity, "spec.clientSecret.name");
  const secrets = objects.filter((each) => each.kind === "Secret" && each.metadata.name === name);
  const held = secrets.map((secret) => textInSecret(secret, "clientSecret")).find(Boolean);
  if (!held)
    return `has no Secret with the key clientSecret; create the one that spec.clientSecret names`;
  if (type === "ServicePrincipalCertificate" && !/-----BEGIN (RSA |EC )?PRIVATE KEY/.test(held))
    return `has a certificate that Slipway cannot read; put it and its unencrypted key in Secret ${name}, both as PEM`;
  return undefined;
}
