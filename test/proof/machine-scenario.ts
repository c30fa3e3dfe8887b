import type { VmReport } from "../../infra/local/clusters/vm/light-vm.ts";
import { conditionsOf } from "../../shared/model/condition.ts";
import { keyOf, type Manifest, type StoredObject } from "../../shared/model/object.ts";
import { partitionOf } from "../../shared/store/keys.ts";
import { decodeRow } from "../../shared/store/row-format.ts";
import { wholeCluster, worldWithMachines } from "../support/machines.ts";
import type { World } from "../support/world.ts";
import { SecretWatch } from "./secret-watch.ts";

/** How many machines a user asks for. */
export interface Size {
  controlPlanes: number;
  workers: number;
}

export const ROLES = ["controlPlanes", "workers"] as const;

/** Without a key, Slipway makes one in real time, and no two runs would be alike. */
const KEY = Buffer.concat([Buffer.from("\0\0\0\x0bssh-ed25519\0\0\0\x20"), Buffer.alloc(32, 7)]);
const SSH_KEY = btoa(`ssh-ed25519 ${KEY.toString("base64")}`);

export function roleOf({ name }: { name: string }) {
  return name.includes("-control-plane-") ? "controlPlanes" : "workers";
}

/**
 * One whole cluster, judged from Azure's side and its VMs' as each VM is created and boots.
 * Unless it is asked for, there is no resync, so that a lost wake-up cannot hide behind one.
 */
export class MachineScenario {
  readonly violations: string[] = [];
  readonly foreignRules = new Set<string>();
  readonly secrets: SecretWatch;
  /** What Azure held before the cluster. */
  readonly foreign: string[];
  /** The VMs that someone deleted, or whose Machine they deleted. */
  readonly removed = new Set<string>();
  /** The most that has been asked for. It may take a while to get down from there. */
  private readonly ceiling: Size = { controlPlanes: 0, workers: 0 };

  private constructor(readonly world: World) {
    this.secrets = new SecretWatch(world);
    this.foreign = world.portal.names();
    const handle = world.azure.handle.bind(world.azure);
    world.azure.handle = async (request, signal) => {
      const reply = await handle(request, signal);
      if (request.method === "PUT") this.countVms();
      return reply;
    };
    world.azure.onVirtualMachine(({ type }) => {
      if (type === "started") this.judgeBoot();
    });
  }

  static async start({ resyncs = false } = {}) {
    return new MachineScenario(
      await worldWithMachines(resyncs ? {} : { SLIPWAY_RESYNC_INTERVAL: "100000h" }),
    );
  }

  /** The manifests to apply. From now on, that many VMs are wanted. */
  ask(size: Size, labels?: Record<string, string>) {
    for (const role of ROLES) this.ceiling[role] = Math.max(this.ceiling[role], size[role]);
    return wholeCluster({ ...size, labels, machine: { sshPublicKey: SSH_KEY } });
  }

  /** Says that the cluster has been seen at this size, so a larger one is no longer excused. */
  reached(size: Size) {
    Object.assign(this.ceiling, size);
  }

  /** Straight from the table, where no fault or crash can get in the way. */
  async stored(object: Manifest) {
    const row = await this.world.tables.objects.get(partitionOf(keyOf(object)), "object");
    return row && decodeRow<StoredObject>(row).value;
  }

  async readiness(object: Manifest) {
    return conditionsOf((await this.stored(object)) ?? {}).find(({ type }) => type === "Ready");
  }

  machines() {
    return this.objects("Machine!");
  }

  /** What each object and each VM says of itself. */
  describe() {
    const objects = this.objects().flatMap((object) =>
      conditionsOf(object)
        .filter(({ type }) => type === "Ready")
        .map(
          ({ reason, message }) => `${object.kind} ${object.metadata.name}: ${reason} ${message}`,
        ),
    );
    const vms = this.world.clusters
      .vms()
      .map(({ name, power, state, message = "" }) => `VM ${name}: ${power} ${state} ${message}`);
    return [...objects, ...vms].join("\n");
  }

  /** Call it as each of Slipway's ARM writes goes out. */
  witness(label: string) {
    if (label.includes("/resourceGroups/identities")) {
      this.violations.push(`${label} is aimed at someone else's resource`);
    }
  }

  private objects(prefix = "") {
    return this.world.tables.objects
      .rows()
      .filter(({ partition, row }) => partition.startsWith(prefix) && row === "object")
      .filter(({ fields }) => !fields["keyId"])
      .map((row) => decodeRow<StoredObject>(row).value);
  }

  private countVms() {
    const vms = this.world.azure.virtualMachines();
    for (const role of ROLES) {
      const names = vms.filter((vm) => roleOf(vm) === role).map(({ name }) => name);
      if (names.length <= this.ceiling[role]) continue;
      this.violations.push(`more VMs than the ${this.ceiling[role]} wanted: ${names.join(", ")}`);
    }
  }

  private judgeBoot() {
    const earlier = this.world.clusters.vms();
    const vm = earlier.pop()!;
    if (earlier.some(({ name }) => name === vm.name)) {
      this.violations.push(`${vm.name} was made again`);
    }
    const rival = vm.command === "init" && earlier.find((other) => this.rulesOutInit(other));
    if (rival) this.violations.push(`${vm.name} runs a second kubeadm init, after ${rival.name}`);
  }

  /** Only a first machine that a user removed, and that nothing had joined, may have a successor. */
  private rulesOutInit({ name, command, state, power }: VmReport) {
    if (command === "init") return power !== "deleted" || !this.removed.has(name);
    return state === "Joined";
  }
}
