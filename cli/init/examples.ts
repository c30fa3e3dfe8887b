import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "../../infra/local/package-files.ts";
import { scalar } from "./scalar.ts";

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
  return (await exampleText(file)).replaceAll(`examples/${file}`, () => path);
}

/** An example with each `${NAME:=default}` filled in, from the values or else its default. */
export async function readExample(
  file: string,
  values: Record<string, string | number | undefined>,
): Promise<string> {
  return (await exampleText(file)).replaceAll(
    /\$\{(\w+):=([^}]*)\}(\S*)/g,
    (_, name: string, fallback: string, rest: string) => {
      const value = values[name];
      return typeof value === "string" ? scalar(value + rest) : `${value ?? fallback}${rest}`;
    },
  );
}

function exampleText(file: string): Promise<string> {
  return readFile(join(packageRoot(), "examples", file), "utf8");
}
