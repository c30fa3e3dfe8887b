import { describe, expect, it } from "vitest";
import { azureClusterStatusSchema } from "../../../shared/jobs/azure-cluster/status-schema.ts";
import { SECOND } from "../../../shared/runtime/clock.ts";
import { pathOf } from "../../support/api-client.ts";
import { azureCluster, cluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";

const demo = azureCluster();
const workers = {
  apiVersion: "cluster.x-k8s.io/v1beta1",
  kind: "MachineDeployment",
  metadata: { name: "workers" },
  spec: { clusterName: "demo", replicas: 2 },
};

async function worldWith(...manifests: Parameters<World["api"]["apply"]>) {
  const world = await World.withIdentity();
  await world.api.apply(...manifests);
  await world.settle();
  return world;
}

describe("the status subresource", () => {
  it.each(["PUT", "PATCH"])("changes nothing but the status on %s", async (method) => {
    const { api } = await worldWith(workers);
    const before = await api.get(workers);
    const status = { replicas: 1, phase: "ScalingUp" };
    const metadata = { ...before.metadata, labels: { a: "b" } };
    const sent = { ...before, metadata, spec: { replicas: 9 }, status };

    const { body } = await api.request(method, `${pathOf(workers)}/status`, sent);
    const { resourceVersion } = body.metadata;
    const managedFields = [
      ...before.metadata.managedFields,
      expect.objectContaining({
        subresource: "status",
        fieldsV1: { "f:status": expect.anything() },
      }),
    ];
    const written = { ...before.metadata, resourceVersion, managedFields };
    expect(body).toEqual({ ...before, metadata: written, status });
    expect((await api.request("GET", `${pathOf(workers)}/status`)).body).toEqual(body);
    expect((await api.request(method, `${pathOf(workers)}/status`, sent)).status).toBe(409);
  });

  it("stores nothing for a status that is the same", async () => {
    const { api } = await worldWith(demo);
    const before = await api.get(demo);
    expect((await api.request("PUT", `${pathOf(demo)}/status`, before)).body).toEqual(before);
  });

  it("starts a run of those that the object informs, and none of its own", async () => {
    const world = await worldWith(cluster(), demo);
    const { api } = world;
    const runs = await api.runs(demo);
    await api.request("PATCH", `${pathOf(demo)}/status`, { status: { ready: false } });
    await world.pass(SECOND);
    expect((await api.get(demo)).status.ready).toBe(false);
    expect(await api.runs(demo)).toEqual(runs);

    await api.request("PATCH", `${pathOf(cluster())}/status`, { status: { phase: "Running" } });
    await world.pass(SECOND);
    expect((await api.get(demo)).status.ready).toBe(true);
  });

  it("refuses what a run, admission or the CLI could not read", async () => {
    const { api } = await worldWith(demo, workers);
    const cases = [
      [workers, "text", "status"],
      [workers, { replicas: -1 }, "status.replicas"],
      [workers, { conditions: [null] }, "status.conditions[0]"],
      [demo, { conditions: [{ type: "Ready", status: true }] }, "status.conditions[0].status"],
      [demo, { failureDomains: [1] }, "status.failureDomains"],
      [demo, { redy: true }, "status.redy"],
      [demo, { network: { vnetOwned: false } }, "status.network"],
      [demo, null, "status.network"],
    ] as const;
    for (const [object, status, field] of cases) {
      const { body } = await api.request("PATCH", `${pathOf(object)}/status`, { status });
      expect([body.code, body.details.causes[0].field]).toEqual([422, field]);
    }
  });

  it("has a schema that fits every status that a run writes", async () => {
    const world = await World.withIdentity();
    const misfits = new Set();
    await world.api.apply(demo);
    await world.until(async () => {
      const { status = {} } = await world.api.get(demo);
      misfits.add(azureClusterStatusSchema.safeParse(status).error?.message);
      return status.ready === true;
    });
    expect([...misfits]).toEqual([undefined]);
  });
});

describe("the scale subresource", () => {
  const scale = `${pathOf(workers)}/scale`;

  it("shows the desired and the reported replicas", async () => {
    const { api } = await worldWith(workers);
    const status = { replicas: 1, selector: "pool=a" };
    await api.request("PATCH", `${pathOf(workers)}/status`, { status });
    const { body } = await api.request("GET", scale);
    expect(body).toMatchObject({ kind: "Scale", spec: { replicas: 2 }, status });
  });

  it("takes replicas that are left out for zero, but not from a stale Scale", async () => {
    const { api } = await worldWith(workers);
    const emptied = { ...(await api.request("GET", scale)).body, spec: {} };
    expect((await api.request("PUT", scale, emptied)).status).toBe(200);
    expect(await api.get(workers)).toMatchObject({
      metadata: { generation: 2 },
      spec: { clusterName: "demo", replicas: 0 },
    });
    expect((await api.request("PUT", scale, emptied)).status).toBe(409);
  });

  it.each([{ replicas: -1 }, { replicas: "3" }, { replica: 3 }])("refuses %j", async (spec) => {
    const { api } = await worldWith(workers);
    expect((await api.request("PATCH", scale, { spec })).status).toBe(422);
  });
});
