import { describe, expect, it } from "vitest";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { built, scene } from "./scenes.ts";

const POLICY = "slipway.dev/deletion-policy";

describe("a running control plane", () => {
  it("replaces its leader: leadership, drain, member, VM, and only then a new Machine", async () => {
    const it = await built();
    const { world, workload } = it;
    const leader = workload.etcdLeader()!;
    const steps = new Set<string>();
    const node = () => workload.request("GET", `/api/v1/nodes/${leader}`).body;
    world.intercept = async (_, proceed) => {
      const result = await proceed();
      if (workload.etcdLeader() !== leader) steps.add("leadership");
      if (node().spec?.unschedulable) steps.add("drain");
      if (!it.members().includes(leader)) steps.add("member");
      if (world.writesSince().includes(`DELETE ${leader}`)) steps.add("VM");
      return result;
    };
    await world.api.delete((await it.machines())[0]);
    await world.until(async () => {
      expect((await it.names()).length).toBeLessThanOrEqual(3);
      return it.vms().length === 3 && !world.portal.find(leader);
    });
    world.intercept = (_, proceed) => proceed();
    await it.converge();

    expect([...steps]).toEqual(["leadership", "drain", "member", "VM"]);
    expect((await it.machines()).map(({ spec }) => spec.failureDomain)).toEqual(["2", "3", "1"]);
    expect(it.inits()).toHaveLength(1);
  });

  it("scales down around a protected Machine, and leaks no VM for its own orphan policy", async () => {
    const it = await built();
    const [kept] = await it.machines();
    await it.world.api.annotate(kept, { [POLICY]: "protect" });
    await it.world.api.annotate(it.controlPlane, { [POLICY]: "orphan" });
    await it.edit({ replicas: 1 });
    await it.converge();
    expect(it.vms().map(({ name }) => name)).toEqual([kept.metadata.name]);
  });

  it("keeps the cluster when all its Machines are deleted at once", async () => {
    const it = await built();
    const old = await it.names();
    for (const machine of await it.machines()) await it.world.api.delete(machine);
    await it.converge();
    expect((await it.names()).filter((name) => !old.includes(name))).toHaveLength(3);
    expect(it.inits()).toHaveLength(1);
  });

  it("keeps a healthy Machine that the quorum needs, until the dead one is deleted", async () => {
    const it = await built();
    const [, healthy, dead] = await it.machines();
    await it.world.portal.request("DELETE", it.world.portal.find(dead.metadata.name).id);
    await it.world.until(() => it.vms().length === 2);
    await it.world.api.delete(healthy);
    await it.world.pass(10 * MINUTE);
    expect(it.members()).toHaveLength(3);
    expect(await it.ready()).toMatchObject({ reason: "QuorumAtRisk" });

    await it.world.api.delete(dead);
    await it.converge();
    expect(await it.names()).toHaveLength(3);
  });

  it("removes the learner of a Machine that never joined, and joins another", async () => {
    const it = await scene();
    const { world, workload } = it;
    await world.api.apply(...it.files);
    await world.until(workload.isInitialised);
    workload.installAddons();
    world.clusters.addFault({ type: "leavesLearner", times: 1 });
    await world.until(() => it.members().includes(""));

    await world.api.delete((await it.machines())[1]);
    await it.converge();
    expect(it.members()).toHaveLength(3);
  });

  it("changes nothing while it cannot reach the cluster, and goes on when it can", async () => {
    const it = await built();
    const { world } = it;
    world.clusters.addFault({ type: "unreachable" });
    const mark = world.azure.requests().length;
    await it.edit({ replicas: 1 });
    await world.pass(15 * MINUTE);
    expect(world.writesSince(mark)).toEqual([]);
    expect(await world.api.condition(it.controlPlane, "EtcdClusterHealthy")).toMatchObject({
      status: "Unknown",
    });
    expect(await it.status()).toMatchObject({ initialized: true, ready: true, replicas: 3 });

    world.clusters.clearFaults();
    await it.converge();
    expect(it.members()).toHaveLength(1);
  });

  it("replaces nothing for a new version, and joins nothing until it is set back", async () => {
    const it = await built(1);
    await it.edit({ version: "v1.34.1", replicas: 3 });
    await it.says("UpgradeNotSupported");
    expect(await it.world.api.condition(it.controlPlane, "MachinesUpToDate")).toMatchObject({
      status: "False",
      reason: "RolloutNotSupported",
    });
    expect(await it.status()).toMatchObject({ version: "v1.33.4", updatedReplicas: 0 });

    await it.edit({ version: "v1.33.4" });
    await it.converge();
    expect(it.members()).toHaveLength(3);
  });
});

describe("deleting a control plane", () => {
  it("with its Cluster takes every Machine, and writes nothing to the cluster", async () => {
    const { world, files, ...it } = await built();
    const writes: string[] = [];
    world.intercept = (effect, proceed) => {
      if (effect.target === "outbound" && /nodes|pods|member\/remove/.test(effect.label))
        if (effect.writes) writes.push(effect.label);
      return proceed();
    };
    await world.api.delete(files.cluster);
    await world.until(async () => !(await world.api.get(files.cluster)));
    expect(writes).toEqual([]);
    expect(await it.names()).toEqual([]);
    expect(it.vms()).toEqual([]);
  });

  it("is refused while a Machine is protected, and waits while the Cluster is paused", async () => {
    const { world, files, controlPlane, ...it } = await built(1);
    const [machine] = await it.machines();
    await world.api.annotate(machine, { [POLICY]: "protect" });
    await expect(world.api.delete(controlPlane)).rejects.toThrow(machine.metadata.name);

    await world.api.annotate(machine, { [POLICY]: null });
    await world.api.patch(files.cluster, { spec: { paused: true } });
    await world.api.delete(controlPlane);
    await world.pass(10 * MINUTE);
    expect((await it.machines())[0].metadata.deletionTimestamp).toBeUndefined();

    await world.api.patch(files.cluster, { spec: { paused: false } });
    await world.until(async () => !(await world.api.get(controlPlane)));
    expect(it.vms()).toEqual([]);
  });
});
