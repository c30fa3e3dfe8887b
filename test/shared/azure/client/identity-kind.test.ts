import { describe, expect, it } from "vitest";
import {
  admitsNamespace,
  identityKind,
  type IdentitySpec,
} from "../../../../shared/azure/identity/kind.ts";
import { admitted } from "../../model/admitted.ts";

const base: IdentitySpec = {
  type: "WorkloadIdentity",
  tenantID: "contoso.onmicrosoft.com",
  clientID: "11111111-2222-3333-4444-555555555555",
  allowedNamespaces: {},
};
const identity = (fields: object) => ({ spec: { ...base, ...fields } });
const principal = { type: "ServicePrincipal", clientSecret: { name: "password" } };

describe("an AzureClusterIdentity", () => {
  it("watches and protects its Secret", () => {
    expect(admitted(identityKind, identity(principal))).toMatchObject({
      warnings: [],
      references: [
        {
          target: { kind: "Secret", namespace: "team", name: "password" },
          watches: true,
          protects: true,
        },
      ],
    });
  });

  it("refers to no Secret when its type uses none", () => {
    expect(admitted(identityKind, identity({ clientSecret: {} }))).toMatchObject({
      warnings: [],
      references: [],
    });
  });

  it.each([
    [{ type: "ServicePrincipalCertificate" }, "spec.clientSecret: is required"],
    [{ ...principal, clientSecret: { name: "a", namespace: "other" } }, "another team's Secret"],
    [{ ...principal, certPath: "/cert.pem" }, "spec.certPath: names a file"],
    [
      { type: "UserAssignedIdentityCredential" },
      "spec.type: UserAssignedIdentityCredential reads a file",
    ],
    [{ tenantID: "a/../b" }, "spec.tenantID"],
  ])("is refused with %j", (fields, expected) => {
    expect(admitted(identityKind, identity(fields)).problems).toEqual([
      expect.stringContaining(expected),
    ]);
  });

  it("keeps its type", () => {
    expect(admitted(identityKind, identity(principal), identity({})).problems).toEqual([
      expect.stringContaining("spec.type: cannot change from WorkloadIdentity"),
    ]);
  });

  it.each([undefined, { list: [] }, { selector: {} }])(
    "warns that %j admits nobody",
    (allowedNamespaces) => {
      expect(admitted(identityKind, identity({ allowedNamespaces })).warnings).toEqual([
        expect.stringContaining("admits no namespace"),
      ]);
    },
  );

  it.each<[IdentitySpec["allowedNamespaces"], boolean]>([
    [undefined, false],
    [{}, true],
    [{ list: [] }, false],
    [{ selector: {} }, false],
    [{ list: ["team"] }, true],
    [{ list: ["other"] }, false],
    [{ list: ["other"], selector: { matchLabels: { env: "prod" } } }, true],
    [{ selector: { matchLabels: { env: "dev" } } }, false],
    [{ selector: { matchLabels: { "kubernetes.io/metadata.name": "team" } } }, true],
    [{ selector: { matchLabels: { "kubernetes.io/metadata.name": "forged" } } }, false],
  ])("with allowedNamespaces %j admits namespace team: %s", (allowedNamespaces, expected) => {
    const labels = { env: "prod", "kubernetes.io/metadata.name": "forged" };
    expect(admitsNamespace({ ...base, allowedNamespaces }, "team", labels)).toBe(expected);
  });
});
