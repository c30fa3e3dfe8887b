import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

const PATIENCE = 120_000;

export function findProgram(name: string) {
  const variable = `SLIPWAY_${name.toUpperCase().replaceAll("-", "_")}`;
  const named = process.env[variable];
  const folders = [
    resolve(import.meta.dirname, "../../.tools/bin"),
    ...(process.env["PATH"] ?? "").split(delimiter),
    "/usr/sbin",
  ];
  const found = (named ? [named] : folders.map((folder) => join(folder, name))).find((path) =>
    existsSync(path),
  );
  if (found) return resolve(found);
  throw new Error(
    `${named ?? name} was not found. Put it on PATH, name it in ${variable}, or run scripts/install-programs.`,
  );
}

/** Ports that were all free a moment ago, for programs that cannot pick their own. */
export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** An outside program in the background. It gets none of the user's environment. */
export class Program {
  private readonly child;
  private readonly ended;
  private output = "";

  constructor(
    private readonly name: string,
    args: string[],
    home: string,
  ) {
    this.child = spawn(findProgram(name), args, { cwd: home, env: { HOME: home, TMPDIR: home } });
    this.ended = new Promise((done) => this.child.on("close", done).on("error", done));
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream.on("data", (text) => (this.output = (this.output + String(text)).slice(-4000)));
    }
  }

  /** Fails, with the end of the program's output, as soon as that exits. */
  async until(isReady: () => Promise<unknown>) {
    const deadline = Date.now() + PATIENCE;
    while (!(await isReady().catch(() => false))) {
      const hasExited = this.child.exitCode !== null || this.child.signalCode !== null;
      if (hasExited || Date.now() > deadline) {
        throw new Error(`${this.name} did not become ready:\n${this.output}`);
      }
      await delay(100);
    }
  }

  /** Its data is thrown away, so there is nothing to shut down gently for. */
  async stop() {
    this.child.kill("SIGKILL");
    await this.ended;
  }
}
