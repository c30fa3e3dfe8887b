import type { Clock } from "../../../../shared/runtime/clock.ts";
import type { SimulatedVm, VirtualMachineEvent } from "../../arm/simulator.ts";
import { instanceOf } from "../cloud.ts";
import { BootFailure } from "./boot-failure.ts";
import { readBootPlan } from "./boot-plan.ts";
import { stepKubeadm, type Surroundings } from "./kubeadm.ts";
import type { LightVm, VmReport } from "./light-vm.ts";

export interface LightVmsOptions extends Omit<Surroundings, "now"> {
  clock: Clock;
  onPower(vm: VmReport): void;
  onChange(): void;
}

/** Boots each VM that Azure starts. Deleted ones stay on record. */
export class LightVms {
  private readonly timers = new Map<LightVm, () => void>();

  constructor(
    private readonly vms: LightVm[],
    private readonly options: LightVmsOptions,
  ) {}

  /** Carries on from saved state, with what Azure has done in the meantime. */
  resume(current: SimulatedVm[]): void {
    for (const vm of this.vms) {
      if (!current.some(({ id }) => id === vm.instance.id)) this.setPower(vm, "deleted");
      this.arm(vm);
    }
    for (const vm of current) this.handle({ ...vm, type: vm.running ? "started" : "stopped" });
  }

  handle(event: VirtualMachineEvent): void {
    const vm = this.vms.find(({ report }) => report.id === event.id && report.power !== "deleted");
    if (vm) this.setPower(vm, event.type === "started" ? "running" : event.type);
    else if (event.type === "started") this.boot(event);
    this.options.onChange();
  }

  /** A cluster has changed, so the next try of each VM that waits may go differently. */
  wakeWaiting(): void {
    const { clock, durations } = this.options;
    const now = clock.now();
    for (const vm of this.vms) {
      const nextTry = now + durations.retry - ((now - vm.report.startedAt) % durations.retry);
      if (!vm.report.message || nextTry >= (vm.dueAt ?? 0)) continue;
      vm.dueAt = nextTry;
      this.arm(vm);
    }
  }

  close(): void {
    for (const cancel of this.timers.values()) cancel();
  }

  private boot(event: SimulatedVm): void {
    const { clock, durations, faults } = this.options;
    const { id, name, customData, computerName } = event;
    const report: VmReport = {
      id,
      name,
      power: "running",
      state: "Discovering",
      startedAt: clock.now(),
    };
    const vm: LightVm = { instance: instanceOf(event), report };
    this.vms.push(vm);
    this.attempt(vm, () => {
      const plan = (vm.plan = readBootPlan(customData, computerName));
      const { command, endpoint } = plan;
      Object.assign(report, { command, endpoint, nodeName: plan.kubelet.nodeName });
      if (command === "init") this.beginInit(report);
      if (faults.take("neverJoins", name))
        throw new BootFailure("Fault", "a fault kept kubeadm from running");
      vm.dueAt = clock.now() + (command === "init" ? durations.init : 0);
    });
  }

  /** On Azure a second init would succeed, and leave two clusters behind one endpoint. */
  private beginInit(report: VmReport): void {
    const first = this.vms.find(({ report: other, memberId }) => {
      const isRival =
        other !== report && other.endpoint === report.endpoint && other.power !== "deleted";
      return (
        isRival &&
        (other.state === "Initialising" ||
          (other.state === "Joined" && (other.command === "init" || memberId !== undefined)))
      );
    });
    if (first) {
      const cause = `${first.report.name} belongs to a cluster at ${report.endpoint} already`;
      throw new BootFailure("SecondInit", `kubeadm init would make a second cluster: ${cause}`);
    }
    report.state = "Initialising";
  }

  private step(vm: LightVm): void {
    const { plan, report } = vm;
    if (!plan) return;
    const now = this.options.clock.now();
    this.attempt(vm, () => {
      const next = stepKubeadm(vm, plan, { ...this.options, now });
      if (next !== "joined") vm.dueAt = now + next;
      else this.end(vm, { state: "Joined", reason: undefined, message: undefined, joinedAt: now });
    });
    // A VM that only tries again has nothing new to save.
    if (report.state !== "Discovering") this.options.onChange();
  }

  private attempt(vm: LightVm, action: () => void): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof BootFailure)) throw error;
      this.end(vm, { state: "Failed", reason: error.reason, message: error.message });
    }
    this.arm(vm);
  }

  private end(vm: LightVm, outcome: Partial<VmReport>): void {
    Object.assign(vm.report, outcome);
    vm.plan = vm.dueAt = undefined;
    this.arm(vm);
  }

  private arm(vm: LightVm): void {
    const { clock } = this.options;
    this.timers.get(vm)?.();
    this.timers.delete(vm);
    if (vm.dueAt !== undefined)
      this.timers.set(
        vm,
        clock.after(vm.dueAt - clock.now(), () => this.step(vm)),
      );
  }

  private setPower(vm: LightVm, power: VmReport["power"]): void {
    if (vm.report.power === power) return;
    vm.report.power = power;
    // cloud-init runs its commands once in a VM's life.
    if (vm.plan)
      this.end(vm, {
        state: "Failed",
        reason: "Stopped",
        message: `the VM was ${power} before kubeadm had ended`,
      });
    if (vm.report.state === "Joined") this.options.onPower(vm.report);
  }
}
