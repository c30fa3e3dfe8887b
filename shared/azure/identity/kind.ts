import { z } from "zod";
import {
  guid,
  namespaceName,
  objectName,
  optionalText,
  spelledAs,
  zeroAsAbsent,
} from "../../model/fields.ts";
import type { Kind } from "../../model/kind.ts";
import { isEmptySelector, labelSelector, matchesSelector } from "../../model/label-selector.ts";
import type { ObjectKey } from "../../model/object.ts";
import type { Problem } from "../../model/problem.ts";
import { group } from "../../model/fields.ts";

const identitySpec = z.strictObject({
  type: spelledAs([
    "WorkloadIdentity",
    "ServicePrincipal",
    "ManualServicePrincipal",
    "ServicePrincipalCertificate",
    "UserAssignedMSI",
    "UserAssignedIdentityCredential",
  ]).describe("How to sign in. Immutable."),
  tenantID: z
    .string()
    .regex(/^[A-Za-z\d][A-Za-z\d.-]{0,252}$/, "must be the tenant's GUID or domain name")
    .describe("The Microsoft Entra tenant."),
  clientID: guid.describe("The client id of the application or managed identity."),
  clientSecret: group("The Secret whose clientSecret key holds the password or certificate.", {
    name: zeroAsAbsent(objectName).describe("The Secret's name."),
    namespace: zeroAsAbsent(namespaceName).describe("Must be the identity's own namespace."),
  }),
  allowedNamespaces: group(
    "Whose clusters may use this identity. Absent admits nobody, {} everybody.",
    {
      list: z.array(namespaceName).optional().describe("Namespaces admitted by name."),
      selector: labelSelector.optional().describe("Namespaces admitted by their labels."),
    },
  ),
  resourceID: optionalText.describe("Stored only: a managed identity is chosen by clientID."),
  certPath: optionalText.describe("Refused: put the certificate in a Secret."),
  userAssignedIdentityCredentialsPath: optionalText.describe("Refused: Slipway reads no files."),
  userAssignedIdentityCredentialsCloudType: optionalText.describe("Refused, like the path."),
});

export type IdentitySpec = z.infer<typeof identitySpec>;

const TYPES_WITH_SECRET: ReadonlySet<IdentitySpec["type"]> = new Set([
  "ServicePrincipal",
  "ManualServicePrincipal",
  "ServicePrincipalCertificate",
]);

const NO_DISK = "a file on a controller's disk, which Slipway does not have";

export const identityKind: Kind<{ spec: IdentitySpec }> = {
  group: "infrastructure.cluster.x-k8s.io",
  versions: ["v1beta1"],
  kind: "AzureClusterIdentity",
  plural: "azureclusteridentities",
  namespaced: true,
  relaysChanges: true,
  schema: z.strictObject({ spec: identitySpec.describe("How clusters sign in to Azure.") }),
  columns: [
    {
      name: "Type",
      description: "How it signs in.",
      jsonPath: ".spec.type",
      value: ({ spec }) => spec.type,
    },
    {
      name: "Client",
      description: "The client id.",
      jsonPath: ".spec.clientID",
      value: ({ spec }) => spec.clientID,
    },
    {
      name: "Tenant",
      description: "The Entra tenant.",
      priority: 1,
      jsonPath: ".spec.tenantID",
      value: ({ spec }) => spec.tenantID,
    },
  ],

  validate({ metadata, spec }, previous) {
    const problems = [...fileProblems(spec), ...secretProblems(spec, metadata.namespace)];
    if (previous && previous.spec.type !== spec.type) {
      const message = `cannot change from ${previous.spec.type}; create another identity and point identityRef at it`;
      problems.push({ path: ["spec", "type"], message });
    }
    return { problems, warnings: [...identityWarnings(spec)] };
  },

  // These types need only a client id, so their author could act as any identity the app can use.
  privilege: ({ spec }) =>
    TYPES_WITH_SECRET.has(spec.type)
      ? undefined
      : `a ${spec.type} identity signs in with Slipway's own credentials, so writing one`,

  references({ metadata, spec }) {
    const target = clientSecretKey(spec, metadata.namespace ?? "");
    return target ? [{ target, watches: true, protects: true }] : [];
  },
};

/** The Secret that an identity in `namespace` signs in with, if its type needs one. */
export function clientSecretKey(spec: IdentitySpec, namespace: string): ObjectKey | undefined {
  const name = spec.clientSecret?.name;
  if (!name || !TYPES_WITH_SECRET.has(spec.type)) return undefined;
  return { group: "", kind: "Secret", namespace, name };
}

/** As in CAPZ, only a bare `{}` admits everybody: an empty list or selector admits nobody. */
export function admitsNamespace(
  { allowedNamespaces }: IdentitySpec,
  namespace: string,
  namespaceLabels: Record<string, string>,
): boolean {
  if (!allowedNamespaces) return false;
  const { list, selector } = allowedNamespaces;
  if (!list && !selector) return true;
  if (list?.includes(namespace)) return true;
  if (!selector || isEmptySelector(selector)) return false;

  // Kubernetes gives every namespace this label, and selectors rely on it.
  return matchesSelector(selector, {
    ...namespaceLabels,
    "kubernetes.io/metadata.name": namespace,
  });
}

function* fileProblems(spec: IdentitySpec): Iterable<Problem> {
  if (spec.type === "UserAssignedIdentityCredential") {
    const message = `UserAssignedIdentityCredential reads ${NO_DISK}; use UserAssignedMSI or WorkloadIdentity`;
    yield { path: ["spec", "type"], message };
  }
  if (spec.certPath) {
    const message = `names ${NO_DISK}; put the certificate in a Secret and set clientSecret`;
    yield { path: ["spec", "certPath"], message };
  }
  const fields = [
    "userAssignedIdentityCredentialsPath",
    "userAssignedIdentityCredentialsCloudType",
  ] as const;
  for (const field of fields) {
    if (spec[field]) yield { path: ["spec", field], message: `is for ${NO_DISK}; remove it` };
  }
}

function* secretProblems(
  { type, clientSecret }: IdentitySpec,
  namespace?: string,
): Iterable<Problem> {
  if (!TYPES_WITH_SECRET.has(type)) return;
  if (!clientSecret?.name) {
    const message = `is required for type ${type}; name a Secret that has a clientSecret key`;
    yield { path: ["spec", "clientSecret"], message };
  }
  if (clientSecret?.namespace && clientSecret.namespace !== namespace) {
    yield {
      path: ["spec", "clientSecret", "namespace"],
      message:
        `must be the identity's own namespace, "${namespace}", or anyone who can create an identity could use another team's Secret; ` +
        "keep the two together and share the identity through allowedNamespaces",
    };
  }
}

function* identityWarnings(spec: IdentitySpec): Iterable<Problem> {
  const { list, selector } = spec.allowedNamespaces ?? { list: [] };
  if ((list ?? selector) && !list?.length && isEmptySelector(selector ?? {})) {
    yield {
      path: ["spec", "allowedNamespaces"],
      message:
        "admits no namespace, so no cluster can use this identity; list some, or set it to {} for all",
    };
  }
  if (spec.clientSecret?.name && !TYPES_WITH_SECRET.has(spec.type)) {
    yield {
      path: ["spec", "clientSecret"],
      message: `is stored only: type ${spec.type} uses no Secret`,
    };
  }
  if (spec.resourceID) {
    yield {
      path: ["spec", "resourceID"],
      message: "is stored only: the identity is chosen by clientID",
    };
  }
}
