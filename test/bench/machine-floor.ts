import { DURATIONS as COMPUTE } from "../../infra/local/arm/simulator.ts";
import { DURATIONS as KUBEADM } from "../../infra/local/clusters/durations.ts";
import { SECOND } from "../../shared/runtime/clock.ts";
import { wholeCluster, worldWithMachines } from "../support/machines.ts";
import { recordWrites } from "./blueprint.ts";
import { chainsOf } from "./floor.ts";

/** A VM boots when Azure has made it, whether or not anyone has polled since. */
const VM = COMPUTE.createVm.seconds * SECOND;

export interface MachineFloor {
  /** Machines wait for the whole network, as in Cluster API. */
  ordered: number;
  /** Each waits only for what its NIC links to. */
  strict: number;
}

/**
 * The longest chain from an empty subscription to the last Node's join, for a client that takes no
 * time itself. All workers are made at once, and further control-plane machines one at a time.
 */
export async function machineFloor() {
  const world = await worldWithMachines();
  const writes = recordWrites(world);
  await world.api.apply(...wholeCluster());
  const isVm = ({ id }: { id: string }) => id.includes("/virtualMachines/");
  await world.until(() => writes.filter(isVm).length === 2);

  const chains = [...(await chainsOf(writes.filter((write) => !isVm(write))))];
  const longest = (name: RegExp) =>
    Math.max(...chains.filter(([id]) => name.test(id)).map(([, { duration }]) => duration));
  const network = longest(/./);
  const [controlPlaneNic, workerNic] = [/control-plane-.*-nic$/, /md-0-.*-nic$/].map(longest);

  return (controlPlanes: number): MachineFloor => {
    const from = (start: number) => {
      const initialised = start + VM + KUBEADM.init;
      return Math.max(
        Math.max(initialised, workerNic! + VM) + KUBEADM.workerJoin,
        initialised + (controlPlanes - 1) * (VM + KUBEADM.controlPlaneJoin),
      );
    };
    return { ordered: from(network), strict: from(controlPlaneNic!) };
  };
}
