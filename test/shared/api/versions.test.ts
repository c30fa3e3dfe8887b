import { describe, expect, it } from "vitest";
import { COMMANDS } from "../../../shared/api/commands/command.ts";
import { revise } from "../../../shared/model/admission/revise.ts";
import { kinds } from "../../../shared/kinds.ts";
import { keyOf, type Manifest } from "../../../shared/model/object.ts";
import { Cipher } from "../../../shared/store/cipher.ts";
import { Store } from "../../../shared/store/store.ts";
import { collectionOf, pathOf } from "../../support/api-client.ts";
import { World } from "../../support/world.ts";

const metadata = { name: "demo", namespace: "default" };
const deployment = <Spec>(version: string, spec: Spec) => ({
  apiVersion: `cluster.x-k8s.io/${version}`,
  kind: "MachineDeployment",
  metadata,
  spec: { replicas: 1, ...spec },
});
const older = deployment("v1beta1", { minReadySeconds: 5 });
const newer = deployment("v1beta2", { template: { spec: { minReadySeconds: 5 } } });

async function worldWith(manifest: Manifest) {
  const world = new World();
  await world.api.apply(manifest);
  const cipher = new Cipher(world.settings.encryptionKey, []);
  const { objects } = new Store(world.tables, cipher, () => false);
  return { world, api: world.api, stored: async () => (await objects.get(keyOf(manifest)))! };
}

describe("a kind whose versions differ", () => {
  it("is read and listed in the version asked for", async () => {
    const { api } = await worldWith(older);

    expect((await api.get(newer)).spec).toEqual(newer.spec);
    expect((await api.request("GET", collectionOf(newer))).body.items).toMatchObject([newer]);
    expect((await api.get(older)).spec).toEqual(older.spec);
  });

  it("is patched as it reads in the request's version, and then stored in that", async () => {
    const { api, stored } = await worldWith(older);

    await api.patch(newer, { spec: { template: { spec: { minReadySeconds: 9 } } } });

    expect((await api.get(older)).spec).toEqual({ replicas: 1, minReadySeconds: 9 });
    expect(await stored()).toMatchObject({
      apiVersion: newer.apiVersion,
      metadata: { generation: 2 },
    });
  });

  it("stores nothing for its own content put through the other version", async () => {
    const { api, stored } = await worldWith(older);
    const before = await stored();

    const { body } = await api.request("PUT", pathOf(newer), await api.get(newer));

    expect(body).toMatchObject(newer);
    expect(await stored()).toEqual(before);
  });

  it("keeps its generation when its file moves to the other version", async () => {
    const { api, stored } = await worldWith(older);

    await api.apply(newer);

    expect(await stored()).toMatchObject({ ...newer, metadata: { generation: 1 } });
  });

  it("loses a renamed field that its file dropped in the move", async () => {
    const { api } = await worldWith(older);

    await api.apply(deployment("v1beta2", {}));

    expect((await api.get(older)).spec).toEqual({ replicas: 1 });
  });

  it("is applied across versions from the commands queue", async () => {
    const { world, api } = await worldWith(newer);
    const object = deployment("v1beta1", { paused: true });

    await world.bus.send(COMMANDS, { format: 1, action: "apply", object });
    await world.settle();

    expect((await api.get(older)).spec).toEqual({ replicas: 1, paused: true });
  });

  it("answers a deletion in the request's version", async () => {
    const { api } = await worldWith(older);

    expect(await api.delete(newer)).toMatchObject(newer);
  });

  it("needs no revision for the same content in the other version", async () => {
    const origin = { uid: "one", creationTimestamp: "" };
    const first = revise(kinds, older, undefined, origin);
    const live = first.ok ? first.next : undefined;

    expect(live).toMatchObject({ ...older, metadata: origin });
    const second = revise(kinds, newer, live, origin);
    expect(second.ok && second.next).toBe(live);
  });
});

describe("a Cluster", () => {
  const cluster = (version: string, topology: object) => ({
    apiVersion: `cluster.x-k8s.io/${version}`,
    kind: "Cluster",
    metadata,
    spec: { topology: { version: "v1.33.1", ...topology } },
  });
  const byName = cluster("v1beta1", { class: "small" });
  const byReference = cluster("v1beta2", { classRef: { name: "small" } });

  it("moves between versions and back with no new generation", async () => {
    const { api, stored } = await worldWith(byName);

    for (const manifest of [byReference, byName]) {
      await api.apply(manifest);
      expect(await stored()).toMatchObject({ ...manifest, metadata: { generation: 1 } });
    }
  });

  it("is checked against, and described by, the schema of each version", async () => {
    const { api } = new World();
    const fieldsIn = async (version: string) => {
      const { body } = await api.request("GET", `/openapi/v3/apis/cluster.x-k8s.io/${version}`);
      const { spec } = body.components.schemas[`io.x-k8s.cluster.${version}.Cluster`].properties;
      return Object.keys(spec.properties.topology.properties);
    };

    expect(await fieldsIn("v1beta1")).toContain("class");
    expect(await fieldsIn("v1beta2")).toContain("classRef");
    await expect(api.apply(cluster("v1beta2", { class: "small" }))).rejects.toThrow("class");
  });
});

describe.each([
  ["cluster.x-k8s.io", "MachineDeployment"],
  ["controlplane.cluster.x-k8s.io", "KubeadmControlPlane"],
  ["controlplane.cluster.x-k8s.io", "AcmeControlPlane"],
])("in %s, a %s", (group, kind) => {
  const written = { ...newer, apiVersion: `${group}/v1beta2`, kind };
  const other = { ...written, apiVersion: `${group}/v1beta1` };

  it.each([
    ["", { metadata: { labels: { team: "a" } } }],
    ["/status", { status: { replicas: 2 } }],
    ["/scale", { spec: { replicas: 3 } }],
  ])("keeps its stored version through the other's %j, given %j", async (part, patch) => {
    const { api, stored } = await worldWith(written);

    const { body } = await api.request("PATCH", pathOf(other) + part, patch);

    expect(body.apiVersion).toBe(part === "/scale" ? "autoscaling/v1" : other.apiVersion);
    expect(await stored()).toMatchObject(patch);
    expect(await stored()).toMatchObject({
      apiVersion: written.apiVersion,
      metadata: { generation: part === "/scale" ? 2 : 1 },
      spec: { template: newer.spec.template },
    });
  });
});
