import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { stringify } from "yaml";
import { dataFolder } from "./local-stack.ts";
import { findProgram } from "./programs.ts";

/** The real Helm, which knows one stack and nothing of the user's own configuration. */
export class Helm {
  private readonly home = dataFolder();

  constructor(
    private readonly program: "helm" | "helm4",
    private readonly stack: { dataDir: string },
  ) {}

  /** Resolves whatever the exit code. */
  attempt(command: string) {
    const env = { HOME: this.home, KUBECONFIG: join(this.stack.dataDir, "kubeconfig") };
    return new Promise<{ code: unknown; stdout: string; stderr: string }>((done) => {
      const child = execFile(
        findProgram(this.program),
        command.split(" "),
        { env },
        (error, stdout, stderr) => done({ code: error ? error.code : 0, stdout, stderr }),
      );
      onTestFinished(() => void child.kill());
    });
  }

  /** Resolves with its standard output, and rejects if it fails. */
  async run(command: string) {
    const { code, stdout, stderr } = await this.attempt(command);
    if (code !== 0) throw new Error(`helm ${command} failed:\n${stderr}${stdout}`);
    return stdout;
  }
}

/** Writes a chart with a template for each manifest, and any other files. Returns its folder. */
export function chartOf(manifests: object[], files: Record<string, string | Buffer> = {}) {
  const folder = dataFolder();
  mkdirSync(join(folder, "templates"));
  const all = {
    "Chart.yaml": stringify({ apiVersion: "v2", name: "cluster", version: "1.0.0" }),
    "templates/all.yaml": manifests.map((each) => stringify(each, { lineWidth: 0 })).join("---\n"),
    ...files,
  };
  for (const [name, content] of Object.entries(all)) writeFileSync(join(folder, name), content);
  return folder;
}
