import { describe, expect, it } from "vitest";
import { Client } from "../../../cli/client/client.ts";
import { admit } from "../../../shared/model/admission/admit.ts";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { kinds } from "../../../shared/kinds.ts";
import { formatProblem } from "../../../shared/model/problem.ts";
import { collectionOf, pathOf } from "../../support/api-client.ts";
import { World } from "../../support/world.ts";

const INFRASTRUCTURE = "infrastructure.cluster.x-k8s.io";
const object = (kind: string, apiVersion = `${INFRASTRUCTURE}/v1beta1`) => ({
  apiVersion,
  kind,
  metadata: { name: "demo", namespace: "team" },
  spec: { template: { spec: { anything: true } } },
});
const acme = object("AcmeClusterTemplate", "acme.infrastructure.cluster.x-k8s.io/v2alpha1");

function said(document: object) {
  const admission = admit(kinds, document);
  return (admission.ok ? admission.warnings : admission.problems).map(formatProblem).join("\n");
}

it.each([
  object("AzureMachine", `${INFRASTRUCTURE}/v1alpha4`),
  object("AzureMachine", `exp.${INFRASTRUCTURE}/v1beta1`),
  object("Machine", "acme.cluster.x-k8s.io/v1"),
  object("MachineSet", "acme.cluster.x-k8s.io/v1"),
  object("AzureVMMachine"),
])("serves $kind in $apiVersion, as the first release did", async (manifest) => {
  const { api } = new World();
  await api.apply(manifest);
  const edited = await api.patch(manifest, { spec: { size: 2 } });
  expect(edited).toMatchObject({ ...manifest, spec: { size: 2 } });

  const { resources } = (await api.request("GET", `/apis/${manifest.apiVersion}`)).body;
  const plural = `${manifest.kind.toLowerCase()}s`;
  expect(resources.filter(({ name }) => name === plural)).toHaveLength(1);
  await api.delete(manifest);
  expect(await api.get(manifest)).toBeUndefined();
});

describe("admission in a provider's group", () => {
  it.each(["DockerClusterTemplate", "AWSClusterTemplate", "AzureMachinePoolTemplate"])(
    "takes a %s without a word",
    (kind) => expect(said(object(kind))).toBe(""),
  );

  it.each(["DockerCluster", "AWSCluster", "DOCluster", "VCluster", "DOMachine", "DOMachinePool"])(
    "warns that a %s is stored only",
    (kind) => {
      expect(said(object(kind))).toBe(`${kind} is stored only: Slipway makes nothing for it`);
    },
  );

  it.each([
    ["AzureClustr", "AzureCluster"],
    ["AzureClusterTemplat", "AzureClusterTemplate"],
    ["AzurClusterTemplate", "AzureClusterTemplate"],
    ["AcmeClusterTempalte", "AcmeClusterTemplate"],
    ["AAzureCluster", "AzureCluster"],
    ["CCluster", "Cluster"],
    ["Clustr", "Cluster"],
    ["Clusters", "Cluster"],
    ["Dockercluster", "DockerCluster"],
  ])("takes %s for a typo of %s", (kind, meant) => {
    expect(said(object(kind))).toContain(`did you mean "${meant}"?`);
  });

  it.each([
    [object("AcmeCluster", `${INFRASTRUCTURE}/latest`), "must end in a version"],
    [object("Etcd", "druid.gardener.cloud/v1alpha1"), "belongs in the workload cluster"],
    [object("Acme/Cluster"), "letters and digits"],
    [object("AzureCluster", "controlplane.cluster.x-k8s.io/v1beta1"), "is not served in"],
    [object("AcmeClusterTemplate", "example.com/v1"), "unknown kind"],
  ])("refuses $0.kind in $0.apiVersion", (document, problem) => {
    expect(said(document)).toContain(problem);
  });
});

describe("a provider's kind", () => {
  it("is listed before any is stored, if the provider is well known", async () => {
    const { api } = new World();

    const { body } = await api.request("GET", `/apis/${INFRASTRUCTURE}/v1beta2`);

    expect(body.resources).toContainEqual(expect.objectContaining({ name: "devclustertemplates" }));
    expect((await api.request("GET", collectionOf(object("DockerCluster")))).body.items).toEqual(
      [],
    );
  });

  it("is discovered and served once one is stored, also after a restart", async () => {
    const world = new World();
    const get = (path: string) => world.api.request("GET", path);
    expect((await get(`/apis/${acme.apiVersion}`)).status).toBe(404);

    await world.api.apply(acme);
    world.crash();

    expect((await get(collectionOf(acme))).body.items).toMatchObject([acme]);
    expect((await get(`/apis/${acme.apiVersion}/acmeclustertemplates`)).body.items).toHaveLength(1);
    expect((await get(`/openapi/v3/apis/${acme.apiVersion}`)).status).toBe(200);
    const client = new Client((method, path) => world.api.request(method, path));
    expect(await client.providerTypes()).toContainEqual({
      group: "acme.infrastructure.cluster.x-k8s.io",
      kind: "AcmeClusterTemplate",
      version: "v2alpha1",
    });
  });

  it("is served over HTTP when its first object came another way", async () => {
    const world = new World();

    await world.bus.send(COMMANDS, { format: 1, action: "apply", object: acme });
    await world.settle();

    expect(await world.api.get(acme)).toMatchObject(acme);
  });

  it("is not created under another kind's plural, or a misspelt one", async () => {
    const { api } = new World();
    const root = `/apis/${INFRASTRUCTURE}/v1beta1/namespaces/team`;

    const astray = await api.request("POST", `${root}/widgets`, object("AcmeCluster"));
    const misspelt = await api.request("POST", `${root}/azureclustrs`, object("AzureClustr"));

    expect(astray.status).toBe(404);
    expect(misspelt.body.message).toContain('did you mean "AzureCluster"?');
  });

  it("has no scale unless it is a control plane", async () => {
    const { api } = new World();
    await api.apply(acme);

    expect((await api.request("GET", `${pathOf(acme)}/scale`)).status).toBe(404);
  });

  it("keeps its Namespace from being deleted until it has gone", async () => {
    const { api } = new World();
    const team = { apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } };
    await api.apply(team, acme);

    await expect(api.delete(team)).rejects.toThrow("AcmeClusterTemplate demo");
    await api.delete(acme);
    await api.delete(team);

    expect(await api.get(team)).toBeUndefined();
  });
});
