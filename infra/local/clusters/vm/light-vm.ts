import type { FailureReason } from "./boot-failure.ts";
import type { BootPlan } from "./boot-plan.ts";

/** What a VM can learn about itself from Azure. */
export interface Instance {
  id: string;
  name: string;
  size: string;
  zone: string | undefined;
  address: string;
  /** Of the kubeadm and kubelet in its image, if the image's name tells. */
  version: string | undefined;
}

/** What a VM's boot diagnostics would show. It holds nothing secret. */
export interface VmReport {
  id: string;
  name: string;
  power: "running" | "stopped" | "deleted";
  state: "Initialising" | "Discovering" | "Joining" | "Joined" | "Failed";
  /** Why it failed, or what it is waiting for. */
  reason?: FailureReason | undefined;
  message?: string | undefined;
  command?: BootPlan["command"];
  /** `HOST:PORT` of its cluster. */
  endpoint?: string;
  nodeName?: string;
  startedAt: number;
  joinedAt?: number;
}

export interface LightVm {
  instance: Instance;
  report: VmReport;
  /** Dropped once kubeadm has ended. */
  plan?: BootPlan | undefined;
  /** When kubeadm takes its next step. */
  dueAt?: number | undefined;
  /** When it began to wait for etcd to take a new member. */
  discoveredAt?: number;
  /** Its etcd member, from when that is added as a learner. */
  memberId?: string;
}
