import { Blocked } from "../../engine/blocked.ts";
import type { ObjectReader } from "../../engine/pipeline.ts";
import { readSecret } from "../../engine/secrets.ts";
import { describeKey, type ObjectKey, type Stored } from "../../model/object.ts";
import { admitsNamespace, clientSecretKey, type IdentitySpec } from "./kind.ts";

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
  objects: Pick<ObjectReader, "get">,
  key: ObjectKey,
  namespace: string,
): Promise<Principal> {
  const identity = (await objects.get(key)) as Stored<{ spec: IdentitySpec }> | undefined;
  if (!identity) {
    throw new Blocked("IdentityNotFound", `${describeKey(key)} does not exist; create it`);
  }
  const { spec } = identity;
  const namespaceObject = spec.allowedNamespaces?.selector
    ? await objects.get({ group: "", kind: "Namespace", namespace: "", name: namespace })
    : undefined;
  if (!admitsNamespace(spec, namespace, namespaceObject?.metadata.labels ?? {})) {
    throw new Blocked(
      "NamespaceNotAllowedByIdentity",
      `${describeKey(key)} does not admit namespace "${namespace}"; add it to spec.allowedNamespaces`,
    );
  }
  const secretKey = clientSecretKey(spec, key.namespace);
  return {
    type: spec.type,
    tenantId: spec.tenantID,
    clientId: spec.clientID,
    secret: secretKey && (await readSecret(objects, secretKey, ["clientSecret"], key)).trim(),
  };
}
