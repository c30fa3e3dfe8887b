import { describe, expect, it } from "vitest";
import { pathOf } from "../../support/api-client.ts";
import { azureCluster } from "../../support/manifests.ts";
import { World } from "../../support/world.ts";
import { built, infra as infrastructure } from "../jobs/gardener/shoots.ts";
import { applied, provisioned, report, shape } from "../jobs/topology/pipeline/scenes.ts";

const AUDITED = { type: "Audited", status: "True", reason: "Passed" };

async function conditionsOf(world: World, object) {
  return (await world.api.get(object)).status.conditions;
}

async function setStatus(world: World, object, status: object) {
  const reply = await world.api.request("PATCH", `${pathOf(object)}/status`, { status });
  expect(reply.status).toBe(200);
  await world.api.reconcile(object);
  await world.pass(60_000);
}

describe("a template that is deleted while in use", () => {
  const template = shape().AzureMachineTemplate;

  async function deleted(status: object) {
    const world = await provisioned();
    await report(world, template, status);
    await world.api.delete(template);
    await world.settle();
    return (await world.api.get(template)).status;
  }

  it("keeps what its provider reported", async () => {
    expect(await deleted({ capacity: { cpu: "4" }, conditions: [AUDITED] })).toMatchObject({
      capacity: { cpu: "4" },
      observedGeneration: 1,
      conditions: [{ type: "Ready", reason: "InUse" }, AUDITED],
    });
  });

  it("keeps its provider's Ready condition, and says beside it why it stays", async () => {
    const ready = { type: "Ready", status: "True", reason: "Resolved" };

    expect((await deleted({ conditions: [ready] })).conditions).toMatchObject([
      { type: "DeletionBlocked", status: "True", reason: "InUse" },
      ready,
    ]);
  });
});

describe("a condition that someone else has added", () => {
  const own = (kind: string, spec: object) => ({
    apiVersion: "slipway.dev/v1alpha1",
    kind,
    metadata: { name: "demo", namespace: "default" },
    spec,
  });

  it.each([
    azureCluster(),
    own("WorkloadCluster", { kubeconfigSecretRef: { name: "absent" } }),
    own("EtcdReadiness", { workloadClusterRef: { name: "absent" }, namespace: "shoot" }),
  ])("outlasts a run of an object of kind $kind", async (object) => {
    const world = await World.withIdentity();
    await world.api.apply(object);
    await world.pass(10 * 60_000);

    await setStatus(world, object, {
      conditions: [...(await conditionsOf(world, object)), AUDITED],
    });

    expect(await conditionsOf(world, object)).toContainEqual(AUDITED);
  });

  it("outlasts a run of an Infrastructure", async () => {
    const world = await built();
    const conditions = [...(await conditionsOf(world, infrastructure)), AUDITED];

    await setStatus(world, infrastructure, { conditions });

    expect(await conditionsOf(world, infrastructure)).toEqual(conditions);
  });
});

it("leaves the Ready condition of an AzureCluster to whoever manages it", async () => {
  const annotations = { "slipway.dev/standalone": "true", "cluster.x-k8s.io/managed-by": "tofu" };
  const object = azureCluster("demo", {}, { annotations });
  const world = await applied(await World.withIdentity(), object);
  const ready = { type: "Ready", status: "False", reason: "QuotaExceeded" };

  await setStatus(world, object, { conditions: [ready] });

  expect(await conditionsOf(world, object)).toContainEqual(ready);
});

it.each(["InSync", "FieldsIgnored", "Paused", "BastionHostReady"])(
  "removes an AzureCluster's own condition %s once it no longer applies",
  async (type) => {
    const object = azureCluster();
    const world = await applied(await World.withIdentity(), object);
    const conditions = await conditionsOf(world, object);

    await setStatus(world, object, { conditions: [...conditions, { ...AUDITED, type }] });

    expect(await conditionsOf(world, object)).toEqual(conditions);
  },
);
