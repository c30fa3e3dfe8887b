import { execFile, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { childrenOf, killAll } from "../child-processes.ts";

/** The cloud's own address on the VMs' network, where it serves DNS and the chart repository. */
export const GATEWAY = "10.255.0.1";

const NOBODY = 65534;
const COMMAND_NOT_FOUND = 127;
const IS_ROOT = process.getuid?.() === 0;
const PATH = "/usr/sbin:/usr/bin:/sbin:/bin";

const NAMESPACES = ["--user", "--net", "--mount", "--pid"];
const OWN_PROCESSES = ["--fork", "--kill-child", "--mount-proc"];
const UNSHARE = ["unshare", ...NAMESPACES, "--map-root-user", ...OWN_PROCESSES];

/** A kubelet that is really root changes the kernel's settings, so root hands the VMs to nobody. */
function asOwner(command: string[]): [string, string[]] {
  if (!IS_ROOT) return ["env", command];
  return ["setpriv", [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, "--clear-groups", ...command]];
}

/** Why this machine cannot run real VMs, if it cannot. */
export function whyNoUserNamespaces() {
  if (process.platform !== "linux") return "user namespaces need Linux";
  const [command, args] = asOwner([...UNSHARE, "true"]);
  const { status, stderr, error } = spawnSync(command, args, { env: { PATH }, encoding: "utf8" });
  if (error) throw error;
  if (status === COMMAND_NOT_FOUND) throw new Error(`Install util-linux: ${stderr}`);
  return status === 0 ? undefined : `user namespaces are off: ${stderr.trim()}`;
}

/** Makes a folder that the VMs can write to. */
export function makeOwnedFolder(path: string) {
  mkdirSync(path, { mode: 0o700 });
  if (IS_ROOT) chownSync(path, NOBODY, NOBODY);
}

/**
 * A network with no route out, in which the simulator's addresses and names are real. Nothing that
 * runs in it outlives it, and it does not outlive this process.
 */
export class Cloud {
  private constructor(
    private readonly holder: ChildProcess,
    private readonly pid: number,
  ) {}

  static async start(image: string) {
    const [command, args] = asOwner([...UNSHARE, "sh", join(image, "cloud.sh"), image]);
    const holder = spawn(command, args, { cwd: "/", env: { PATH, GATEWAY } });
    const complaint = text(holder.stderr);
    await Promise.race([once(holder.stdout, "data"), once(holder, "close")]);
    const [first] = childrenOf(holder.pid!);
    if (!first) throw new Error(`The cloud's network could not be made:\n${await complaint}`);
    return new Cloud(holder, first.pid);
  }

  /** The command line that runs a command in the cloud as the test's user, who can read the source. */
  asUser(command: string[]): [string, string[]] {
    return ["nsenter", [...this.entry(), "env", `--chdir=${process.cwd()}`, ...command]];
  }

  /** Starts a command as the root of the cloud's namespaces. */
  spawnAsOwner(command: string[], env: Record<string, string>, output: number) {
    const [program, args] = asOwner(["nsenter", ...this.entry(), ...command]);
    const stdio = ["pipe" as const, output, output];
    return spawn(program, args, { cwd: "/", env: { PATH, GATEWAY, ...env }, stdio });
  }

  /** Resolves with the command's output, and rejects if it fails. */
  async run(command: string[], env: Record<string, string> = {}) {
    const options = { env: { PATH: process.env["PATH"], ...env }, maxBuffer: 2 ** 26 };
    const { stdout } = await promisify(execFile)(...this.asUser(command), options);
    return stdout;
  }

  /** The name of every process in the cloud, those of its VMs included. */
  async processes() {
    // A process may end between the listing and the reading.
    const names = await this.run(["sh", "-c", "cat /proc/[0-9]*/comm 2>/dev/null || true"]);
    return names.trim().split("\n");
  }

  async stop() {
    if (this.holder.exitCode !== null || this.holder.signalCode !== null) return;
    const ended = once(this.holder, "exit");
    killAll([this.pid]);
    await ended;
  }

  private entry() {
    return [`--target=${this.pid}`, ...NAMESPACES, "--preserve-credentials"];
  }
}
