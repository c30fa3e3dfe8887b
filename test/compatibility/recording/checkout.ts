import { execFile } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import type { Stack, StackOptions } from "../../../infra/local/stack.ts";
import { PASSPHRASE } from "../fixture.ts";

/** A built checkout of a release. Whatever is recorded is written by its code. */
export class Checkout {
  constructor(readonly root: string) {}

  import(path: string) {
    return import(pathToFileURL(join(this.root, path)).href);
  }

  /** Runs `work` on the release's local stack, and stops the stack whatever happens. */
  async withStack<T>(
    options: Pick<StackOptions, "dataDir" | "speed" | "settings">,
    work: (stack: Stack) => Promise<T>,
  ) {
    const { startStack } = await this.import("infra/local/stack.ts");
    const stack: Stack = await startStack({ ...options, port: 0, arm: "simulator", workers: 1 });
    try {
      return await work(stack);
    } finally {
      await stack.stop();
    }
  }

  async slipway({ kubeconfigPath }: Stack, ...args: string[]) {
    const env = { SLIPWAY_KUBECONFIG: kubeconfigPath, SLIPWAY_EXPORT_PASSPHRASE: PASSPHRASE };
    const program = join(this.root, "dist/slipway.js");
    await promisify(execFile)(process.execPath, ["--", program, ...args], { env });
  }
}
