import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { dataFolder } from "./local-stack.ts";
import { findProgram } from "./programs.ts";

/** The real kubectl, which knows one stack and nothing of the user's own configuration. */
export class Kubectl {
  private readonly program = findProgram("kubectl");
  private readonly home = dataFolder();

  constructor(
    private readonly stack: { dataDir: string },
    private readonly variables: Record<string, string> = {},
  ) {}

  /** Resolves whatever the exit code. The documents are its standard input, for `-f -`. */
  async attempt(args: string[], ...documents: object[]) {
    const kubeconfig = join(this.stack.dataDir, "kubeconfig");
    const flags = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(this.home, "cache")}`];
    // `kubectl diff` needs PATH to find diff.
    const env = {
      HOME: this.home,
      TMPDIR: this.home,
      PATH: process.env["PATH"],
      ...this.variables,
    };
    const child = spawn(this.program, [...flags, ...args], { env });
    onTestFinished(() => void child.kill());
    const exit = new Promise((done, fail) => child.on("close", done).on("error", fail));
    // A command that fails early does not read its input, and its exit code says so.
    child.stdin.on("error", () => {});
    child.stdin.end(documents.map((each) => stringify(each, { version: "1.1" })).join("---\n"));
    const [code, stdout, stderr] = await Promise.all([
      exit,
      text(child.stdout),
      text(child.stderr),
    ]);
    return { code, stdout, stderr };
  }

  /** Resolves with its standard output, and rejects if it fails. */
  async run(args: string[], ...documents: object[]) {
    const { code, stdout, stderr } = await this.attempt(args, ...documents);
    if (code !== 0) throw new Error(`kubectl ${args.join(" ")} failed:\n${stderr}${stdout}`);
    return stdout;
  }
}
