import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { readSecret } from "../../engine/secrets.ts";
import { describeKey, type ObjectKey, type Stored } from "../../model/object.ts";
import { admitsNamespace, clientSecretKey, type IdentitySpec } from "./kind.ts";

type Reader = Pick<ObjectReader, "get">;

/** What it takes to sign in. It lives in memory for one phase, and is never stored or logged. */
export interface Principal {
  type: IdentitySpec["type"];
  tenantId: string;
  clientId: string;
  /** A password, or a certificate with its key. */
  secret: string | undefined;
}

/** The principal behind an AzureClusterIdentity, if objects in this namespace may use it. */
export async function resolveIdentity(
  objects: Reader,
  key: ObjectKey,
  namespace: string,
): Promise<Principal> {
  const spec = await readIdentity(objects, key);
  const namespaceObject = spec.allowedNamespaces?.selector
    ? await objects.get({ group: "", kind: "Namespace", namespace: "", name: namespace })
    : undefined;
  if (!admitsNamespace(spec, namespace, namespaceObject?.metadata.labels ?? {})) {
    throw new Blocked(
      "NamespaceNotAllowedByIdentity",
      `${describeKey(key)} does not admit namespace "${namespace}"; add it to spec.allowedNamespaces`,
    );
  }
  return readPrincipal(objects, key, spec);
}

export async function readIdentity(objects: Reader, key: ObjectKey): Promise<IdentitySpec> {
  const identity = (await objects.get(key)) as Stored<{ spec: IdentitySpec }> | undefined;
  if (identity) return identity.spec;
  throw new Blocked("IdentityNotFound", `${describeKey(key)} does not exist; create it`);
}

export async function readPrincipal(
  objects: Reader,
  key: ObjectKey,
  spec: IdentitySpec,
): Promise<Principal> {
  const secretKey = clientSecretKey(spec, key.namespace);
  return {
    type: spec.type,
    tenantId: spec.tenantID,
    clientId: spec.clientID,
    secret: secretKey && (await readSecret(objects, secretKey, ["clientSecret"], key)).trim(),
  };
}
