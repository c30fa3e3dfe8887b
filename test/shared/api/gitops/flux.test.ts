import { expect, it } from "vitest";
import { forbiddingRecreation } from "../../../../shared/api/recreation.ts";
import { StatusError } from "../../../../shared/api/status.ts";
import { collectionOf, pathOf } from "../../../support/api-client.ts";
import { azureCluster, cluster, groupId, identity } from "../../../support/manifests.ts";
import { World } from "../../../support/world.ts";
import { Flux } from "./flux.ts";
import { request } from "./requests.ts";

const network = (spec = {}) => azureCluster("demo", spec, { annotations: undefined });
const settings = (data: object, more = {}) => {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data, ...more };
};

it("Flux makes a cluster, finds no drift, never recreates it by force, and prunes it", async () => {
  const world = new World();
  const flux = new Flux(world, { force: true });
  const subnets = [
    { name: "control-plane", role: "control-plane" },
    { name: "nodes", role: "node" },
  ];
  const manifests = [identity(), cluster(), network({ networkSpec: { subnets } })];
  const reconcile = () => Promise.all(manifests.map((each) => flux.reconcile(each)));

  expect(await reconcile()).toEqual(["created", "created", "created"]);
  await world.until(() => world.api.isReady(network()));
  await world.settle();
  expect(await reconcile()).toEqual(["unchanged", "unchanged", "unchanged"]);

  const mark = world.azure.requests().length;
  const moved = network({ networkSpec: { subnets }, location: "eastus" });
  await expect(flux.reconcile(moved)).rejects.toThrow(
    'spec.location: cannot change from "westeurope"',
  );
  await expect(flux.reconcile(cluster("demo", { pased: true }))).rejects.toThrow(
    'did you mean "paused"',
  );
  await world.settle();
  expect(world.writesSince(mark)).toEqual([]);
  expect(await reconcile()).toEqual(["unchanged", "unchanged", "unchanged"]);

  for (const each of manifests) await flux.prune(each);
  await world.settle();
  expect(world.azure.resources().filter(({ id }) => id.startsWith(groupId("demo")))).toEqual([]);
  expect(await world.api.get(identity())).toBeUndefined();
});

it("Flux's force still recreates an immutable ConfigMap", async () => {
  const world = new World();
  const flux = new Flux(world, { force: true });
  await flux.reconcile(settings({ a: "1" }, { immutable: true }));
  expect(await flux.reconcile(settings({ a: "2" }, { immutable: true }))).toBe("created");
});

it("a class's own message cannot pass for an immutable field", () => {
  const call = {
    query: new URLSearchParams("dryRun=All&force=true"),
    target: { kind: { group: "cluster.x-k8s.io", kind: "Cluster" } },
  };
  const refusal = new StatusError("Invalid", "region is immutable, an immutable field");
  expect(forbiddingRecreation(call, refusal).status).toMatchObject({
    code: 400,
    message: "region is unchangeable, an unchangeable field",
  });
});

it("Flux takes over from kubectl, and removes what the repository leaves out", async () => {
  const world = new World();
  const written = settings({ a: "1", b: "2" });
  const annotations = {
    "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(written),
  };
  const path = `${collectionOf(written)}?fieldManager=kubectl-client-side-apply`;
  await request(world, "POST", path, { ...written, metadata: { name: "settings", annotations } });

  const flux = new Flux(world);
  expect(await flux.reconcile(settings({ a: "1" }))).toBe("configured");
  expect((await world.api.get(written)).data).toEqual({ a: "1" });
  expect(await flux.reconcile(settings({ a: "1" }))).toBe("unchanged");
});

it("Flux's probe for flow control finds none", async () => {
  const { status, headers } = await new World().api.send("/livez/ping", { method: "HEAD" });
  expect([status, headers.has("X-Kubernetes-PF-FlowSchema-UID")]).toEqual([200, false]);
});

it.each(["Impersonate-User", "Impersonate-Group"])(
  "a request with %s does nothing",
  async (header) => {
    const world = new World();
    await world.api.apply(settings({}));
    const headers = { [header]: "system:serviceaccount:team:deployer" };
    const response = await world.api.send(pathOf(settings({})), { method: "DELETE", headers });
    expect(await response.json()).toMatchObject({
      code: 403,
      message: expect.stringContaining("serviceAccountName"),
    });
    expect(await world.api.get(settings({}))).toBeDefined();
  },
);
