import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { exported, restore, resume, successorOf } from "../../../operations/installations.ts";
import { suspend } from "../../../operations/installations.ts";
import { built, scene, sceneIn } from "./scenes.ts";

describe("a new control plane", () => {
  it("joins three Machines one at a time across the zones, with no add-ons", async () => {
    const { world, files, machines, names, members, workload, ...it } = await scene();
    await world.api.apply(...files);
    await world.until(() => {
      expect(it.vms().length - workload.nodes().length).toBeLessThanOrEqual(1);
      return workload.nodes().length === 3;
    });
    await it.says("WaitingForCloudProvider");

    const [first, ...others] = await machines();
    expect([first, ...others].map(({ spec }) => spec.failureDomain)).toEqual(["1", "2", "3"]);
    expect(it.inits().map(({ name }) => name)).toEqual([first.metadata.name]);
    expect(members()).toEqual(await names());
    expect(await it.status()).toMatchObject({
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
    await world.until(() => world.api.isReady(it.controlPlane));
    const scale = await world.api.request("GET", `${pathOf(it.controlPlane)}/scale`);
    expect(scale.body.status).toEqual({
      replicas: 3,
      selector: "cluster.x-k8s.io/cluster-name=demo,cluster.x-k8s.io/control-plane",
    });
    expect(await world.api.condition(it.controlPlane, "EtcdClusterHealthy")).toMatchObject({
      status: "True",
    });
  });

  it("works in v1beta2, with its naming, labels and timeouts", async () => {
    const it = await scene(1);
    const { files, world } = it;
    const { kind, name } = files.controlPlane.spec.machineTemplate.infrastructureRef;
    const infrastructureRef = { apiGroup: "infrastructure.cluster.x-k8s.io", kind, name };
    const kubeletExtraArgs = [{ name: "cloud-provider", value: "external" }];
    const v2 = {
      ...files.controlPlane,
      apiVersion: "controlplane.cluster.x-k8s.io/v1beta2",
      spec: {
        version: "v1.33.4",
        kubeadmConfigSpec: { initConfiguration: { nodeRegistration: { kubeletExtraArgs } } },
        machineNaming: { template: "{{ .cluster.name }}-cp-{{ .random }}" },
        machineTemplate: { metadata: { labels: { tier: "gold" } }, spec: { infrastructureRef } },
      },
    };
    await it.build(...files.map((each) => (each === files.controlPlane ? v2 : each)));

    const deletion = { nodeDrainTimeoutSeconds: 90 };
    await world.api.patch(v2, { spec: { machineTemplate: { spec: { deletion } } } });
    await world.settle();
    expect(await it.machines()).toMatchObject([
      {
        metadata: { name: expect.stringMatching(/^demo-cp-\w{5}$/), labels: { tier: "gold" } },
        spec: { nodeDrainTimeout: "90s" },
      },
    ]);
  });

  it("makes one first Machine through a crash after each of its own writes", async () => {
    const it = await scene(1);
    const { world } = it;
    const crashed = new Set<string>();
    let isInPhase = false;
    let count = 0;
    world.intercept = async (effect, proceed) => {
      // The probe of the endpoint is the last read before the first write.
      if (effect.label === "GET /version") [isInPhase, count] = [true, 0];
      const result = await proceed();
      const point = `${effect.label} ${effect.label.includes("object") ? count++ : ""}`;
      if (isInPhase && effect.target === "table" && effect.writes && !crashed.has(point)) {
        crashed.add(point);
        isInPhase = false;
        world.crash();
      }
      return result;
    };
    await world.api.apply(...it.files);
    await it.says("WaitingForCloudProvider");

    expect(crashed.size).toBeGreaterThan(3);
    expect(world.clusters.vms()).toHaveLength(1);
    expect(await it.names()).toEqual([(await it.status()).initializer]);
  });

  it("replaces a first Machine that failed, once its VM has gone", async () => {
    const it = await scene(1);
    const { world } = it;
    world.clusters.addFault({ type: "neverJoins", times: 1 });
    await world.api.apply(...it.files);
    await world.until(() => it.vms().length === 1);
    const [failed] = await it.machines();

    await world.api.delete(failed);
    await world.until(async () => {
      const isReplaced = (await it.status()).initializer !== failed.metadata.name;
      expect(isReplaced && world.portal.find(failed.metadata.name)).toBeFalsy();
      return (await it.status()).initialized;
    });
    expect(await it.names()).toEqual([(await it.status()).initializer]);
  });
});

describe("no second control plane", () => {
  it("is started when an initialised cluster has lost every Machine", async () => {
    const it = await built(1);
    const [only] = await it.machines();
    await it.world.api.delete(only);
    await it.says("LastEtcdMember");
    const hooks = Object.keys(only.metadata.annotations).filter((key) => key.includes(".hook."));
    await it.world.api.annotate(only, Object.fromEntries(hooks.map((key) => [key, null])));
    await it.says("NoMachinesLeft");

    const patch = { status: { initialized: false, initializedAt: null } };
    const reset = await it.world.api.request("PATCH", `${pathOf(it.controlPlane)}/status`, patch);
    expect(reset.status).toBe(422);
    await it.world.pass(20 * MINUTE);
    expect(await it.names()).toEqual([]);
  });

  it("is started by a control plane that is deleted and applied again", async () => {
    const it = await built(1);
    await it.world.api.delete(it.controlPlane);
    await it.world.until(async () => !(await it.world.api.get(it.controlPlane)));
    await it.world.api.apply(it.controlPlane);
    await it.says("AlreadyInitialized");
    expect(it.inits()).toHaveLength(1);
  });

  it("is started over the VMs that an orphaning deletion left", async () => {
    const it = await built(1);
    const { world, files } = it;
    await world.api.annotate(files.cluster, { "slipway.dev/deletion-policy": "orphan" });
    await world.api.delete(files.cluster);
    await world.until(async () => !(await world.api.get(files.cluster)));
    expect(it.workload.nodes()).toHaveLength(1);

    await world.api.apply(...files);
    await it.says("UnrecordedVirtualMachines");
    expect((await it.ready())?.message).toContain(it.vms()[0]!.name);
    expect(await it.names()).toEqual([]);
  });

  it("is started at an endpoint where a server answers", async () => {
    const controlPlaneEndpoint = { host: "api.example.test", port: 6443 };
    const it = await scene(1, { network: { controlPlaneEndpoint } });
    it.world.hosts.set("api.example.test:6443", async () => ({ status: 401, body: "" }));
    await it.world.api.apply(...it.files);
    await it.says("ApiServerExists");
    expect(await it.names()).toEqual([]);
  });

  it("is started beside a Machine that Slipway did not make", async () => {
    const it = await scene(1);
    const labels = { "cluster.x-k8s.io/control-plane": "" };
    const metadata = { name: "theirs", namespace: "default", labels };
    const theirs = { apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Machine", metadata };
    await it.world.api.apply({ ...theirs, spec: { clusterName: "demo" } }, ...it.files);
    await it.says("ForeignMachines");
    expect(await it.names()).toEqual(["theirs"]);
  });

  it("is started once another provider reports, and its status is left as it is", async () => {
    const { world, files, controlPlane, ...it } = await scene(1);
    await world.api.apply(...files);
    await it.says("WaitingForInfrastructure");
    const conditions = [{ type: "Ready", status: "True", reason: "Theirs" }];
    const status = { initialized: true, replicas: 3, conditions };
    const live = await world.api.get(controlPlane);
    await world.api.request("PUT", `${pathOf(controlPlane)}/status`, { ...live, status });
    await world.pass(15 * MINUTE);

    const added = expect.objectContaining({ type: "ManagedElsewhere" });
    expect(await it.status()).toEqual({ ...status, conditions: [added, ...conditions] });
    expect(await it.names()).toEqual([]);
  });

  it.each(["its first Machine", "that Machine's VM"])(
    "is started by an export from before %s, though that Machine has since been replaced",
    async (moment) => {
      const it = await scene();
      const { world } = it;
      await world.api.apply(...it.files);
      if (moment !== "its first Machine") await it.says("Initializing");
      await suspend(world);
      const { path } = await exported(world);
      await resume(world);
      await it.build();
      await world.api.delete((await it.machines())[0]);
      await it.converge();
      await suspend(world);

      const next = Object.assign(successorOf(world), { clusters: world.clusters });
      next.restartWith({ SLIPWAY_MACHINES: "true" });
      await restore(next, path);
      await resume(next);
      await next.pass(30 * MINUTE);
      expect(await sceneIn(next, it.files).ready()).toMatchObject({
        reason: "UnrecordedVirtualMachines",
        severity: "Error",
      });
      expect(world.clusters.vms()).toHaveLength(4);
      expect(it.members()).toEqual(await it.names());
    },
  );
});
