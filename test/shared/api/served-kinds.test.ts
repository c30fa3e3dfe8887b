import { expect, it } from "vitest";
import { admit } from "../../../shared/model/admission/admit.ts";
import type { StatusCause } from "../../../shared/api/status.ts";
import { applyPatch } from "../../../shared/model/admission/three-way.ts";
import { kinds } from "../../../shared/kinds.ts";
import { apiVersionOf } from "../../../shared/model/kind.ts";
import { testApi } from "./test-api.ts";

const CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1";
const CLUSTERS = `/apis/${CAPZ}/namespaces/default/azureclusters`;
const SECRETS = "/api/v1/namespaces/default/secrets";

function azureCluster(networkSpec?: object) {
  const spec = {
    location: "West Europe",
    subscriptionID: "00000000-0000-0000-0000-000000000001",
    identityRef: { kind: "AzureClusterIdentity", name: "identity" },
    networkSpec,
  };
  return { apiVersion: CAPZ, kind: "AzureCluster", metadata: { name: "demo" }, spec };
}

it.each(kinds)("$kind is listed in each of its versions", async (kind) => {
  const { send } = testApi({ kinds });
  for (const version of kind.versions) {
    const apiVersion = apiVersionOf(kind, version);
    const { body } = await send(
      "GET",
      `/${kind.group ? "apis" : "api"}/${apiVersion}/${kind.plural}`,
    );
    expect(body).toMatchObject({ apiVersion, kind: `${kind.kind}List`, items: [] });
  }
});

it("an AzureCluster is unchanged by its own manifest or its own export", async () => {
  const { send } = testApi({ kinds });
  const manifest = azureCluster({
    subnets: [
      { name: "a", role: "control-plane" },
      { name: "b", role: "node" },
    ],
  });
  const { code, body: live } = await send("POST", CLUSTERS, applyPatch(manifest, undefined));

  expect(code).toBe(201);
  expect((await send("PATCH", `${CLUSTERS}/demo`, applyPatch(manifest, live))).body).toEqual(live);
  expect((await send("PUT", `${CLUSTERS}/demo`, live)).body).toEqual(live);
});

it("an AzureCluster's misspelt field, bad CIDR and overlap are reported together", async () => {
  const subnets = [
    { name: "a", role: "control-plane", cidrBlock: ["10.9.0.0/16"] },
    { name: "b", role: "node", cidrBlocks: ["10.300.0.0/16"] },
    { name: "c", role: "node", cidrBlocks: ["10.2.0.0/16"] },
    { name: "d", role: "node", cidrBlocks: ["10.2.1.0/24"] },
  ];
  const { body } = await testApi({ kinds }).send("POST", CLUSTERS, azureCluster({ subnets }));
  expect(body.details.causes.map(({ field }: StatusCause) => field)).toEqual([
    "spec.networkSpec.subnets[0].cidrBlock",
    "spec.networkSpec.subnets[1].cidrBlocks[0]",
    "spec.networkSpec.subnets[3].cidrBlocks[0]",
  ]);
});

it("a key dropped from a Secret's stringData leaves its data", async () => {
  const { send } = testApi({ kinds });
  const secret = (stringData: object) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "s" },
    stringData,
  });
  const { body: live } = await send(
    "POST",
    SECRETS,
    applyPatch(secret({ a: "A", b: "B" }), undefined),
  );
  const { body } = await send("PATCH", `${SECRETS}/s`, applyPatch(secret({ a: "C" }), live));
  expect(body.data).toEqual({ a: btoa("C") });
});

it("warns of a finalizer that came along from a management cluster", () => {
  const finalizers = ["azurecluster.infrastructure.cluster.x-k8s.io", "example.com/mine"];

  expect(admit(kinds, { ...azureCluster(), metadata: { name: "demo", finalizers } })).toMatchObject(
    {
      warnings: [{ path: ["metadata", "finalizers", 0] }],
    },
  );
});
