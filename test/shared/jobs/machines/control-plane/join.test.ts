import { expect, it } from "vitest";
import { pathOf } from "../../../../support/api-client.ts";
import { wholeCluster } from "../../../../support/machines.ts";
import { World } from "../../../../support/world.ts";
import { controlPlaneKind } from "../../../../../shared/jobs/machines/control-plane/kind.ts";
import { scene } from "./scenes.ts";

it("joins three Machines one at a time across the zones, with no add-ons", async () => {
  const { world, files, machines, names, members, workload, ...demo } = await scene();
  await world.api.apply(...files);
  await world.until(() => {
    expect(demo.vms().length - workload.nodes().length).toBeLessThanOrEqual(1);
    return workload.nodes().length === 3;
  });
  await demo.says("WaitingForCloudProvider");

  const [first, ...others] = await machines();
  expect([first, ...others].map(({ spec }) => spec.failureDomain)).toEqual(["1", "2", "3"]);
  expect(demo.inits().map(({ name }) => name)).toEqual([first.metadata.name]);
  expect(members()).toEqual(await names());
  expect(await demo.status()).toMatchObject({
    initializer: first.metadata.name,
    initialized: true,
    initialization: { controlPlaneInitialized: true },
    version: "v1.33.4",
    replicas: 3,
    joinedReplicas: 3,
    readyReplicas: 0,
    updatedReplicas: 3,
  });

  workload.installAddons();
  await world.until(() => world.api.isReady(demo.controlPlane));
  const scale = await world.api.request("GET", `${pathOf(demo.controlPlane)}/scale`);
  expect(scale.body.status).toEqual({
    replicas: 3,
    selector: "cluster.x-k8s.io/cluster-name=demo,cluster.x-k8s.io/control-plane",
  });
  expect(await world.api.condition(demo.controlPlane, "EtcdClusterHealthy")).toMatchObject({
    status: "True",
  });
});

it("shows the wanted count under Replicas while machines are off", async () => {
  const { api } = await World.withIdentity();
  const { controlPlane } = wholeCluster({ controlPlanes: 3 });
  await api.apply(controlPlane);
  const column = controlPlaneKind.columns?.find(({ name }) => name === "Replicas");
  expect(column?.value(await api.get(controlPlane))).toBe(3);
});
