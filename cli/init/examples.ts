import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "../../infra/local/package-files.ts";

/** The starters of the other jobs are the package's examples, which the tests run. */
export const EXAMPLES = {
  class: { file: "class.yaml", needsCluster: false },
  gardener: { file: "infrastructure.yaml", needsCluster: false },
  etcd: { file: "etcd-readiness.yaml", needsCluster: true },
  rollout: { file: "rollout.yaml", needsCluster: true },
};

export type ExampleName = keyof typeof EXAMPLES;

/** The example, with the commands in its comments naming `path` instead. */
export async function exampleStarter(name: ExampleName, path: string): Promise<string> {
  const { file } = EXAMPLES[name];
  const text = await readFile(join(packageRoot(), "examples", file), "utf8");
  return text.replaceAll(`examples/${file}`, () => path);
}
