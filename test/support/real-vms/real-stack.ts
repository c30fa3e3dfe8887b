import { spawn, type ChildProcess } from "node:child_process";
import { chmodSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { ArmBody } from "../../../infra/local/arm/simulator.ts";
import type { ChildFailure } from "../../../infra/local/parent.ts";
import { findProgram } from "../programs.ts";
import { serveChart } from "./chart-repository.ts";
import { Cloud } from "./cloud.ts";
import { kubernetesVersion, TOOLS_IMAGE } from "./container-images.ts";
import { buildImage } from "./image.ts";
import type { Report } from "./inside/protocol.ts";
import { VirtualMachine } from "./virtual-machine.ts";

const PATIENCE = 8 * 60_000;

const SETTINGS = {
  SLIPWAY_MACHINES: "true",
  SLIPWAY_HELM_IMAGE: TOOLS_IMAGE,
  // Azure is sped up but kubeadm is not, so Slipway keeps the pace that it has when deployed.
  SLIPWAY_POLL_INTERVAL: "2s",
  SLIPWAY_RETRY_MIN: "2s",
};

/** Slipway on the ARM simulator, where each VM that Azure starts really boots. */
export class RealStack {
  /** Those that have the power on, by name. */
  readonly vms = new Map<string, VirtualMachine>();
  readonly dataDir;
  readonly version = kubernetesVersion();
  private readonly inside: ChildProcess;
  private isServing = false;
  private failure: unknown;
  private onResources?: (resources: ArmBody[]) => void;

  private constructor(
    readonly cloud: Cloud,
    readonly folder: string,
    private readonly image: string,
  ) {
    this.dataDir = join(folder, "slipway");
    const node = [process.execPath, "--import=tsx", join(import.meta.dirname, "inside/main.ts")];
    this.inside = spawn(...cloud.asUser([...node, this.dataDir, JSON.stringify(SETTINGS)]), {
      env: { PATH: process.env["PATH"], TMPDIR: folder },
      stdio: ["ignore", "inherit", "inherit", "ipc"],
    });
    this.inside.on("exit", () => (this.failure ??= new Error("Slipway's stack has ended")));
    this.inside.on("message", (report: Report | ChildFailure) => {
      this.receive(report).catch((error) => (this.failure ??= error));
    });
  }

  static async start() {
    const folder = mkdtempSync(join(tmpdir(), "slipway-vms-"));
    chmodSync(folder, 0o711);
    const image = join(folder, "image");
    buildImage(image);
    const stack = new RealStack(await Cloud.start(image), folder, image);
    try {
      await serveChart(stack.cloud, join(folder, "charts"), image);
      await stack.until("Slipway serves", () => stack.isServing);
      return stack;
    } catch (error) {
      await stack.stop();
      throw error;
    }
  }

  /** Resolves with the command's output. It rejects if the command fails, or a VM meanwhile. */
  async slipway(...args: string[]) {
    const env = {
      SLIPWAY_KUBECONFIG: join(this.dataDir, "kubeconfig"),
      KUBERNETES_VERSION: this.version,
    };
    const output = this.cloud.run([resolve("dist/slipway.js"), ...args], env);
    let hasEnded = false;
    void Promise.allSettled([output]).then(() => (hasEnded = true));
    await this.until(`slipway ${args.join(" ")} ends`, () => hasEnded);
    return output;
  }

  kubectl(kubeconfig: string, ...args: string[]) {
    const command = [findProgram("kubectl"), "--request-timeout=60s", ...args];
    return this.cloud.run(command, { KUBECONFIG: kubeconfig, HOME: this.folder });
  }

  azureResources() {
    this.inside.send({ type: "list" });
    return new Promise<ArmBody[]>((done) => (this.onResources = done));
  }

  /** Resolves with the first truthy answer. Gives up at once if a VM or the stack has failed. */
  async until<T>(expectation: string, condition: () => T | Promise<T>) {
    const deadline = Date.now() + PATIENCE;
    let cause: unknown;
    while (Date.now() < deadline) {
      if (this.failure) throw this.failure;
      const [failed] = [...this.vms].find(([, vm]) => vm.hasFailed()) ?? [];
      if (failed) throw new Error(`VM ${failed} failed to boot`);
      try {
        const answer = await condition();
        if (answer) return answer;
        cause = undefined;
      } catch (error) {
        cause = error;
      }
      await delay(2_000);
    }
    throw new Error(`Gave up waiting until ${expectation}`, { cause });
  }

  async stop() {
    await this.cloud.stop();
    rmSync(this.folder, { recursive: true });
  }

  private async receive(report: Report | ChildFailure) {
    if (report.type === "failure") throw new Error(report.message);
    if (report.type === "serving") this.isServing = true;
    if (report.type === "resources") this.onResources?.(report.resources);
    if (report.type === "powerOn") {
      const { vm } = report;
      const host = { cloud: this.cloud, image: this.image };
      this.vms.set(vm.name, new VirtualMachine(vm, join(this.folder, vm.name), host));
    }
    if (report.type === "powerOff") {
      const vm = this.vms.get(report.name);
      this.vms.delete(report.name);
      await vm?.powerOff();
    }
  }
}
