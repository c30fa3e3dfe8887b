import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { Kubectl } from "../support/kubectl.ts";
import { dataFolder, startLocalStack } from "../support/local-stack.ts";
import { azureCluster, identity } from "../support/manifests.ts";
import { findProgram } from "../support/programs.ts";

const execute = promisify(execFile);
const [, workflow] = /```yaml\n(name: clusters\n[^]*?)```/.exec(
  readFileSync("docs/gitops.md", "utf8"),
)!;

async function lint(text: string) {
  const file = join(dataFolder(), "clusters.yaml");
  writeFileSync(file, text);
  return (await execute(findProgram("actionlint"), [file]).catch((error) => error)).stdout;
}

test("actionlint finds nothing in the workflow, and would find a mistake", async () => {
  expect(await lint(workflow)).toBe("");
  expect(await lint(workflow.replace("inputs.prune-clusters", "inputs.prune"))).toMatch(
    'property "prune" is not defined',
  );
});

test("the workflow plans and applies, and deletes a network only when it is asked to", async () => {
  const stack = await startLocalStack({ speed: 100 });
  const cwd = dataFolder();
  const fileOf = (name: string) => join(cwd, "clusters", `${name}.json`);
  mkdirSync(join(cwd, "clusters"));
  writeFileSync(fileOf("identity"), JSON.stringify(identity()));
  writeFileSync(fileOf("demo"), JSON.stringify(azureCluster()));

  /** The job's own `slipway` step, with the built command in place of an installed one. */
  const job = (name: string, variables = {}) => {
    const { run } = parse(workflow).jobs[name].steps.find((step) => step.run?.includes("slipway"));
    const script = `npx() { shift 3; "$PROGRAM" "$@"; }\n${run}`;
    const env = {
      PATH: process.env["PATH"],
      PROGRAM: resolve("dist/slipway.js"),
      SLIPWAY_KUBECONFIG: join(stack.dataDir, "kubeconfig"),
      ...variables,
    };
    return execute("bash", ["-ec", script], { cwd, env });
  };
  const comment = () => job("plan").then(() => readFileSync(join(cwd, "plan.md"), "utf8"));

  expect(await comment()).toMatch(/^### Slipway plan: changes\n\n- In Azure: 11 to create\n/);
  await job("apply");
  expect(await stack.api.isReady(azureCluster())).toBe(true);

  const kubectl = new Kubectl(stack, { KUBECTL_APPLYSET: "true" });
  const flags = ["-n", "default", "--prune", "--applyset=configmaps/fleet", "-f", "-"];
  expect((await kubectl.attempt(["apply", ...flags], identity())).stderr).toMatch(
    'managed by tooling "slipway"',
  );
  const other = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "other" } };
  const record = { ...other, metadata: { name: "fleet" } };
  const { labels } = (await stack.api.get(record)).metadata;

  rmSync(fileOf("demo"));
  expect(await comment()).toMatch(/11 to delete[^]*\n- prune AzureCluster default\/demo/);
  await expect(job("apply")).rejects.toThrow("takes --prune-clusters");
  expect(await stack.api.isReady(azureCluster())).toBe(true);
  await job("apply", { CLUSTERS: "true" });
  expect(await stack.simulator.resources()).toEqual([]);

  // Once the record has gone, kubectl gives a set of that name the same id.
  await stack.api.delete(record);
  await kubectl.run(["apply", ...flags], other);
  expect((await stack.api.get(record)).metadata.labels).toEqual(labels);
});
