import protobuf from "protobufjs";
import { expect, it } from "vitest";
import { pathOf } from "../../../support/api-client.ts";
import { azureCluster, cluster, identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { APPLY, request } from "./requests.ts";

// The requests that Argo CD's cluster cache and its sync make of a target cluster, by its source.

/** The part of gnostic's OpenAPIv2.proto that client-go needs in order to merge. */
const DOCUMENT = protobuf
  .parse(
    `syntax = "proto3";
    message Document { string swagger = 1; Schemas definitions = 9; }
    message Schemas { repeated NamedSchema named = 1; }
    message NamedSchema { string name = 1; Schema value = 2; }
    message Schema { Schemas properties = 25; repeated Extension extensions = 31; }
    message Extension { string name = 1; Any value = 2; }
    message Any { string yaml = 2; }`,
  )
  .root.lookupType("Document");

const network = azureCluster("demo", {}, { annotations: {} });
const configMap = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });
const get = async (world: World, path: string) => {
  const { code, body } = await request(world, "GET", path);
  expect([path, code]).toEqual([path, 200]);
  return body;
};

/** Each kind that can be listed and watched, in every version. */
async function watchable(world: World) {
  const { groups } = await get(world, "/apis");
  const versions = groups.flatMap((group) => group.versions.map((each) => each.groupVersion));
  const found = [];
  for (const root of ["/api/v1", ...versions.map((each) => `/apis/${each}`)]) {
    const { groupVersion, resources } = await get(world, root);
    for (const { name, kind, verbs } of resources) {
      if (verbs.includes("list") && verbs.includes("watch")) {
        found.push({ path: `${root}/${name}`, type: `${groupVersion}/${kind}` });
      }
    }
  }
  return found;
}

/** Argo CD goes on from the resourceVersion of the last page. */
async function list(world: World, path: string, limit: number) {
  let page = await get(world, `${path}?limit=${limit}`);
  while (page.metadata.continue) {
    page = await get(
      world,
      `${path}?limit=${limit}&continue=${encodeURIComponent(page.metadata.continue)}`,
    );
  }
  return page.metadata.resourceVersion;
}

async function watch(world: World, path: string, from: string) {
  const response = await world.api.send(
    `${path}?allowWatchBookmarks=true&resourceVersion=${from}&watch=true`,
  );
  return (await response.text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

async function inTime<T>(world: World, pending: Promise<T>) {
  let isOver = false;
  void Promise.allSettled([pending]).then(() => (isOver = true));
  await world.until(() => isOver);
  return pending;
}

it("Argo CD connects, syncs, is sent no CRD that it has listed, and prunes", async () => {
  const world = new World();
  for (const each of [identity(), cluster(), network]) {
    const path = `${pathOf(each)}?fieldManager=argocd-controller&force=true`;
    expect((await request(world, "PATCH", path, each, APPLY)).code).toBe(201);
  }
  await world.until(() => world.api.isReady(network));
  await world.settle();

  const kinds = await watchable(world);
  const accept = "application/com.github.proto-openapi.spec.v2@v1.0+protobuf";
  const swagger = await world.api.send("/openapi/v2", { headers: { accept } });
  const { definitions } = DOCUMENT.decode(new Uint8Array(await swagger.arrayBuffer())).toJSON();
  const extension = ({ extensions }, name: string) =>
    JSON.parse(extensions.find((each) => each.name === `x-kubernetes-${name}`).value.yaml);
  const schemas = new Map(
    definitions.named.map(({ value }) => {
      const [{ group, version, kind }] = extension(value, "group-version-kind");
      return [[group, version, kind].filter(Boolean).join("/"), value];
    }),
  );
  expect(kinds.filter(({ type }) => !schemas.has(type))).toEqual([]);
  const subnets = ["spec", "networkSpec", "subnets"].reduce(
    (schema, field) => schema.properties.named.find(({ name }) => name === field).value,
    schemas.get(`${network.apiVersion}/AzureCluster`),
  );
  expect(extension(subnets, "list-map-keys")).toEqual(["name"]);

  const watches = kinds.map(async ({ path }) => {
    const from = await list(world, path, 20);
    const events = await watch(world, path, from);
    // Its watcher refuses to start from these.
    expect(["", "0"]).not.toContain(from);
    expect(events.at(-1).type).toBe("BOOKMARK");
    return events.filter(({ type }) => type !== "BOOKMARK").map(({ object }) => object.kind);
  });
  const replayed = (await inTime(world, Promise.all(watches))).flat();
  expect(kinds.map(({ type }) => type)).toContain(
    "apiextensions.k8s.io/v1/CustomResourceDefinition",
  );
  expect(replayed).toContain("AzureCluster");
  expect(replayed).not.toContain("CustomResourceDefinition");

  for (const each of [identity(), network, cluster()]) {
    const options = { kind: "DeleteOptions", apiVersion: "v1", propagationPolicy: "Foreground" };
    expect((await request(world, "DELETE", pathOf(each), options)).code).toBe(200);
  }
  await world.until(async () => !(await world.api.get(cluster())));
  expect(world.azure.resources()).toEqual([]);
});

it.each(["kubectl/v1.34.1 (linux/amd64)", "Helm/3.19.0"])(
  "%s gets no schemas with which to refuse the items of a List",
  async (agent) => {
    const answer = await new World().api.send("/openapi/v2", { headers: { "user-agent": agent } });
    expect([answer.status, await answer.text()]).toEqual([200, ""]);
  },
);

it("a watch after several pages misses nothing that happened since the first", async () => {
  const world = new World();
  const path = "/api/v1/configmaps";
  const seenAfter = async (change: () => Promise<unknown>) => {
    const from = await list(world, path, 1);
    await change();
    const events = await inTime(world, watch(world, path, from));
    return events.map(({ type, object }) => `${type} ${object.metadata.name ?? object.code}`);
  };
  await world.api.apply(configMap("a"), configMap("b"), configMap("c"));

  expect(await seenAfter(() => world.api.annotate(configMap("a"), { x: "y" }))).toContain(
    "ADDED a",
  );
  expect(await seenAfter(() => world.api.delete(configMap("a")))).toEqual(["ERROR 410"]);
});
