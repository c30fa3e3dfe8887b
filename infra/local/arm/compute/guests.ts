import type { Resource, Root } from "../state/model.ts";
import type { State } from "../state/state.ts";
import { isVm, type Vm } from "./model.ts";
import type { ImageReference } from "./vm-schema.ts";

/** What the host of a VM knows, and so what the software on it can find out. */
export interface SimulatedVm {
  id: string;
  name: string;
  computerName: string;
  location: string;
  size: string;
  zone: string | undefined;
  tags: Record<string, string>;
  image: ImageReference;
  /** Decoded, and empty if there is none. */
  customData: string;
  /** Of the primary configuration of its primary network interface. */
  privateAddress: string;
  /** The ids of its user-assigned identities. */
  identities: string[];
  running: boolean;
}

export interface VirtualMachineEvent extends SimulatedVm {
  type: "started" | "stopped" | "deleted";
}

function primary<Item extends { properties?: { primary?: unknown } | undefined }>(
  items: Item[],
): Item | undefined {
  return items.find(({ properties }) => properties?.primary) ?? items[0];
}

export function describeVm(state: State, { id, name, envelope, properties }: Vm): SimulatedVm {
  const { model, customData = "", identity, power } = properties;
  const nic = state.root(primary(model.networkProfile.networkInterfaces)!.id);
  return {
    id,
    name,
    computerName: model.osProfile.computerName,
    location: envelope.location,
    size: model.hardwareProfile.vmSize,
    zone: envelope.zones?.[0],
    tags: { ...envelope.tags },
    image: { ...model.storageProfile.imageReference },
    customData: Buffer.from(customData, "base64").toString(),
    privateAddress: String(primary<Resource>(nic?.children ?? [])?.properties.privateIPAddress),
    identities: Object.keys(identity?.userAssignedIdentities ?? {}),
    running: power === "running",
  };
}

/** What a change to a top-level resource means to the software on it, if it is a VM. */
export function machineEventOf(
  state: State,
  before: Root | undefined,
  after: Root | undefined,
): VirtualMachineEvent | undefined {
  if (!after)
    return isVm(before)
      ? { ...describeVm(state, before), running: false, type: "deleted" }
      : undefined;
  if (!isVm(after)) return undefined;
  const ran = isVm(before) && before.properties.power === "running";
  if (ran === (after.properties.power === "running")) return undefined;
  return { ...describeVm(state, after), type: ran ? "stopped" : "started" };
}
