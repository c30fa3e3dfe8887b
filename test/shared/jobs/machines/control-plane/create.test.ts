import { describe, expect, it } from "vitest";
import { OutboundError } from "../../../../../shared/kube/outbound.ts";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { pathOf } from "../../../../support/api-client.ts";
import { exported, restore, resume, successorOf } from "../../../operations/installations.ts";
import { suspend } from "../../../operations/installations.ts";
import { built, scene, sceneIn } from "./scenes.ts";

describe("a new control plane", () => {
  it("works in v1beta2, with its naming, labels and timeouts", async () => {
    const demo = await scene(1);
    const { files, world } = demo;
    const { kind, name } = files.controlPlane.spec.machineTemplate.infrastructureRef;
    const infrastructureRef = { apiGroup: "infrastructure.cluster.x-k8s.io", kind, name };
    const kubeletExtraArgs = [{ name: "cloud-provider", value: "external" }];
    const v2 = {
      ...files.controlPlane,
      apiVersion: "controlplane.cluster.x-k8s.io/v1beta2",
      spec: {
        version: "v1.33.4",
        kubeadmConfigSpec: {
          initConfiguration: { nodeRegistration: { kubeletExtraArgs } },
          files: files.controlPlane.spec.kubeadmConfigSpec.files,
        },
        machineNaming: { template: "{{ .cluster.name }}-cp-{{ .random }}" },
        machineTemplate: { metadata: { labels: { tier: "gold" } }, spec: { infrastructureRef } },
      },
    };
    await demo.build(...files.map((each) => (each === files.controlPlane ? v2 : each)));

    const deletion = { nodeDrainTimeoutSeconds: 90 };
    await world.api.patch(v2, { spec: { machineTemplate: { spec: { deletion } } } });
    await world.settle();
    expect(await demo.machines()).toMatchObject([
      {
        metadata: { name: expect.stringMatching(/^demo-cp-\w{5}$/), labels: { tier: "gold" } },
        spec: { nodeDrainTimeout: "90s" },
      },
    ]);
  });

  it("makes one first Machine through a crash after each of its own writes", async () => {
    const demo = await scene(1);
    const { world } = demo;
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
    await world.api.apply(...demo.files);
    await demo.says("WaitingForCloudProvider");

    expect(crashed.size).toBeGreaterThan(3);
    expect(world.clusters.vms()).toHaveLength(1);
    expect(await demo.names()).toEqual([(await demo.status()).initializer]);
  });

  it("replaces a first Machine that failed, once its VM has gone", async () => {
    const demo = await scene(1);
    const { world } = demo;
    world.clusters.addFault({ type: "neverJoins", times: 1 });
    await world.api.apply(...demo.files);
    await world.until(() => demo.vms().length === 1);
    const [failed] = await demo.machines();

    await world.api.delete(failed);
    await world.until(async () => {
      const isReplaced = (await demo.status()).initializer !== failed.metadata.name;
      expect(isReplaced && world.portal.find(failed.metadata.name)).toBeFalsy();
      return (await demo.status()).initialized;
    });
    expect(await demo.names()).toEqual([(await demo.status()).initializer]);
  });
});

describe("no second control plane", () => {
  it("is started when an initialised cluster has lost every Machine", async () => {
    const demo = await built(1);
    const [only] = await demo.machines();
    // Otherwise a successor would join first.
    await demo.world.api.patch(demo.files.cluster, { spec: { paused: true } });
    await demo.world.api.delete(only);
    const hooks = Object.keys(only.metadata.annotations).filter((key) => key.includes(".hook."));
    await demo.world.api.annotate(only, Object.fromEntries(hooks.map((key) => [key, null])));
    await demo.world.api.patch(demo.files.cluster, { spec: { paused: false } });
    await demo.says("NoMachinesLeft");
    const available = await demo.world.api.condition(demo.controlPlane, "Available");
    expect(available).toMatchObject({ status: "False" });

    const patch = { status: { initialized: false, initializedAt: null } };
    const reset = await demo.world.api.request(
      "PATCH",
      `${pathOf(demo.controlPlane)}/status`,
      patch,
    );
    expect(reset.status).toBe(422);
    await demo.world.pass(20 * MINUTE);
    expect(await demo.names()).toEqual([]);
  });

  it("is started by a control plane that is deleted and applied again", async () => {
    const demo = await built(1);
    await demo.world.api.delete(demo.controlPlane);
    await demo.world.until(async () => !(await demo.world.api.get(demo.controlPlane)));
    await demo.world.api.apply(demo.controlPlane);
    await demo.says("AlreadyInitialized");
    expect(demo.inits()).toHaveLength(1);
  });

  it("is started over the VMs that an orphaning deletion left", async () => {
    const demo = await built(1);
    const { world, files } = demo;
    await world.api.annotate(files.cluster, { "slipway.dev/deletion-policy": "orphan" });
    await world.api.delete(files.cluster);
    await world.until(async () => !(await world.api.get(files.cluster)));
    expect(demo.workload.nodes()).toHaveLength(1);

    await world.api.apply(...files);
    await demo.says("UnrecordedVirtualMachines");
    expect((await demo.ready())?.message).toContain(demo.vms()[0]!.name);
    expect(await demo.names()).toEqual([]);
  });

  it("is started at an endpoint where a server answers", async () => {
    const controlPlaneEndpoint = { host: "api.example.test", port: 6443 };
    const demo = await scene(1, { network: { controlPlaneEndpoint } });
    demo.world.hosts.set("api.example.test:6443", async () => ({ status: 401, body: "" }));
    await demo.world.api.apply(...demo.files);
    await demo.says("ApiServerExists");
    expect(await demo.names()).toEqual([]);
  });

  it("is started at a name that Slipway cannot resolve, until it can", async () => {
    const controlPlaneEndpoint = { host: "api.example.test", port: 6443 };
    const { world, ...demo } = await scene(1, { network: { controlPlaneEndpoint } });
    const cause = { syscall: "getaddrinfo" };
    world.hosts.set("api.example.test:6443", () =>
      Promise.reject(new OutboundError("Unreachable", "ENOTFOUND", { cause })),
    );
    await world.api.apply(...demo.files);
    await demo.says("EndpointNotResolved");
    expect(await demo.names()).toEqual([]);

    world.hosts.clear();
    await demo.says("Initializing");
  });

  it("is started beside a Machine that Slipway did not make", async () => {
    const demo = await scene(1);
    const labels = { "cluster.x-k8s.io/control-plane": "" };
    const metadata = { name: "theirs", namespace: "default", labels };
    const theirs = { apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Machine", metadata };
    const apiVersion = "infrastructure.cluster.x-k8s.io/v1beta1";
    const spec = {
      clusterName: "demo",
      bootstrap: { dataSecretName: "theirs" },
      infrastructureRef: { apiVersion, kind: "AzureMachine", name: "theirs" },
    };
    await demo.world.api.apply({ ...theirs, spec }, ...demo.files);
    await demo.says("ForeignMachines");
    expect(await demo.names()).toEqual(["theirs"]);
  });

  it("is started once another provider reports, and its status is left as it is", async () => {
    const { world, files, controlPlane, ...demo } = await scene(1);
    await world.api.apply(...files);
    await demo.says("WaitingForInfrastructure");
    const conditions = [{ type: "Ready", status: "True", reason: "Theirs" }];
    const status = { initialized: true, replicas: 3, conditions };
    const live = await world.api.get(controlPlane);
    await world.api.request("PUT", `${pathOf(controlPlane)}/status`, { ...live, status });
    await world.pass(15 * MINUTE);

    const added = expect.objectContaining({ type: "ManagedElsewhere" });
    expect(await demo.status()).toEqual({ ...status, conditions: [added, ...conditions] });
    expect(await demo.names()).toEqual([]);
  });

  it.each(["its first Machine", "that Machine's VM", "the second Machine's VM"])(
    "is started by an export from before %s, though that Machine has since been replaced",
    async (moment) => {
      const demo = await scene();
      const { world } = demo;
      // The request for the VM would race with the status. The timer sends its message again.
      const lostQueue = moment === "that Machine's VM" ? "virtual-machine" : undefined;
      world.bus.copies = ({ queue }) => (queue === lostQueue ? [] : [0]);
      await world.api.apply(...demo.files);
      if (moment !== "its first Machine") await demo.says("Initializing");
      const index = moment.includes("second") ? 1 : 0;
      await world.until(async () => index === 0 || (await demo.names()).length === 2);
      await suspend(world);
      const { path } = await exported(world);
      world.bus.copies = () => [0];
      await resume(world);
      await demo.build();
      await world.api.delete((await demo.machines())[index]);
      await demo.converge();
      await suspend(world);

      const next = Object.assign(successorOf(world), { clusters: world.clusters });
      next.restartWith({ SLIPWAY_MACHINES: "true" });
      await restore(next, path);
      await resume(next);
      await next.pass(30 * MINUTE);
      expect(await sceneIn(next, demo.files).ready()).toMatchObject({
        reason: "UnrecordedVirtualMachines",
        severity: "Error",
      });
      expect(world.clusters.vms()).toHaveLength(4);
      expect(demo.members()).toEqual(await demo.names());
    },
  );
});
