import type { ArmSimulator, SimulatedVm } from "../arm/simulator.ts";
import { textAt } from "./api/object.ts";
import type { Instance } from "./vm/light-vm.ts";

/** What light VMs need of the ARM simulator. */
export type Cloud = Pick<ArmSimulator, "onVirtualMachine" | "virtualMachines" | "backendsOf">;

/** Only Cluster API's own images are known to be numbered after their Kubernetes. */
const CAPI_IMAGE = /\/Images\/capi-[^/]+\/Versions\/(1\.\d+\.\d+)$/i;

export function instanceOf(vm: SimulatedVm): Instance {
  const { id, name, size, zone, privateAddress } = vm;
  const [, version] = CAPI_IMAGE.exec(textAt(vm, "image.communityGalleryImageId")) ?? [];
  return { id, name, size, zone, address: privateAddress, version: version && `v${version}` };
}
