import { expect, it } from "vitest";
import { identityKind } from "../../../shared/azure/identity/kind.ts";
import { resolveIdentity } from "../../../shared/azure/identity/resolve.ts";
import { keyOf } from "../../../shared/model/object.ts";
import { identity, secret } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { beforeAndAfter, expectEffect, fieldsOf, type Trial, trialFor } from "./walk.ts";

const NAMESPACE = "kubernetes.io/metadata.name";
const selecting = {
  "spec.allowedNamespaces.selector.matchExpressions": [
    { key: NAMESPACE, operator: "In", values: ["default"] },
  ],
};

/** Here a field with no other effect must change who signs in, or whether a cluster may. */
const TRIALS: Record<string, Trial> = {
  type: { value: "UserAssignedMSI" },
  tenantID: { value: "example.com" },
  clientID: { value: "00000000-0000-4000-8000-000000000009" },
  "clientSecret.name": { value: "another" },
  "clientSecret.namespace": { value: "another", effect: "refusal" },
  list: { value: ["another"] },
  matchLabels: { value: { team: "a" } },
  key: { value: "team", given: selecting },
  operator: { value: "NotIn", given: selecting },
  values: { value: ["another"], given: selecting },
  resourceID: { value: "/an/id", effect: "warning" },
  certPath: { value: "/a/file", effect: "refusal" },
  userAssignedIdentityCredentialsPath: { value: "/a/file", effect: "refusal" },
  userAssignedIdentityCredentialsCloudType: { value: "public", effect: "refusal" },
};

const object = identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } });

function principalOf(given: typeof object) {
  const data = { clientSecret: Buffer.from("made-up").toString("base64") };
  const stored = [given, { ...secret(""), data }];
  const get = async ({ kind, name }) =>
    stored.find((each) => each.kind === kind && each.metadata.name === name);
  return resolveIdentity({ get }, keyOf(given), "default").catch(({ reason }) => reason);
}

it.each(fieldsOf(identityKind.schema))(
  "an AzureClusterIdentity does not ignore %s",
  async (field) => {
    const trial = trialFor(TRIALS, field);
    if (trial.effect) return expectEffect(new World(), object, field, trial);

    const [before, after] = await Promise.all(
      beforeAndAfter(object, field, trial).map(principalOf),
    );
    expect(before).toMatchObject({ secret: "made-up" });
    expect(after).not.toEqual(before);
  },
);
