import { DURATIONS as COMPUTE } from "../../infra/local/arm/simulator.ts";
import { DURATIONS as KUBEADM } from "../../infra/local/clusters/durations.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { wholeCluster, worldWithMachines } from "../support/machines.ts";
import { recordWrites, type Write } from "./blueprint.ts";
import { chainsOf, type Yardsticks } from "./floor.ts";

/** A VM boots when Azure has made it, whether or not anyone has polled since. */
const VM = COMPUTE.createVm.seconds * SECOND;

export interface MachineChains {
  /** Machines wait for the whole network, as in Cluster API. */
  ordered: Yardsticks;
  /** Each waits only for what its NIC links to. */
  strict: Yardsticks;
}

/**
 * The longest chain from an empty subscription to the last Node's join, for a client that takes no
 * time itself. All workers are made at once, and further control-plane machines one at a time.
 */
export async function machineChains() {
  const world = await worldWithMachines();
  const writes = recordWrites(world);
  await world.api.apply(...wholeCluster());
  const isVm = ({ id }: { id: string }) => id.includes("/virtualMachines/");
  await world.until(() => writes.filter(isVm).length === 2);

  const beforeVms = writes.filter((write) => !isVm(write));
  const [floor, polled] = [await endsOf(beforeVms, "floor"), await endsOf(beforeVms, "polled")];

  return (controlPlanes: number): MachineChains => {
    const after = (start: "network" | "controlPlaneNic"): Yardsticks => ({
      floor: lastJoin(controlPlanes, floor[start], floor.workerNic),
      polled: lastJoin(controlPlanes, polled[start], polled.workerNic),
    });
    return { ordered: after("network"), strict: after("controlPlaneNic") };
  };
}

async function endsOf(writes: Write[], pace: keyof Yardsticks) {
  const chains = [...(await chainsOf(writes, pace))];
  const longest = (name: RegExp) =>
    Math.max(...chains.filter(([id]) => name.test(id)).map(([, { duration }]) => duration));
  return {
    network: longest(/./),
    controlPlaneNic: longest(/control-plane-.*-nic$/),
    workerNic: longest(/md-0-.*-nic$/),
  };
}

function lastJoin(controlPlanes: number, firstVmAt: number, workersAt: number) {
  const initialised = firstVmAt + VM + KUBEADM.init;
  return Math.max(
    Math.max(initialised, workersAt + VM) + KUBEADM.workerJoin,
    initialised + (controlPlanes - 1) * (VM + KUBEADM.controlPlaneJoin),
  );
}
