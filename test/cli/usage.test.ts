import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { EXAMPLE, launch, slipway } from "./slipway.ts";

const cwd = await mkdtemp(join(tmpdir(), "slipway-usage-"));
afterAll(() => rm(cwd, { recursive: true }));

test.each([
  [["serve", "--port", "70000"], "from 0 to 65535"],
  [["serve", "--speed", "0"], "above 0"],
  [["serve", "--cold-start", "-1"], "seconds from 0 to 600"],
  [["run", "-f", EXAMPLE, "--arm-latency", "300"], "with its unit, such as 300ms"],
  [["apply", "-f", EXAMPLE, "--timeout", "90"], "with its unit"],
  [["apply", "-f", EXAMPLE], 'no kubeconfig at .slipway/kubeconfig. Start Slipway here with "'],
  [["apply", "-f", "-"], "there are no objects in -"],
  [["run", "-f", EXAMPLE, "--env-file", "gone.env"], "gone.env: no such file or folder"],
  [["delete", "azurecluster"], "Nothing was deleted"],
  [["delete", "cluster/a", "-f", EXAMPLE], "not both"],
  [["rollout", "promote", "shop", "--step", "-1"], "whole number"],
  [["rollout", "status", "--watch=false", "A/b"], "not a valid name for a Rollout"],
  [["suspend", "-n", "team-a"], "-n needs --cluster NAME"],
  [["get", "azureclustr"], 'did you mean "azureclusters"?'],
])("slipway %j says what is wrong", async (args, message) => {
  expect(await slipway(args, { cwd })).toEqual({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

test("an env file does not configure Node", async () => {
  await writeFile(join(cwd, "node.env"), "NODE_OPTIONS=--require=./nothing.cjs\n");
  const { stderr } = await slipway(["apply", "-f", EXAMPLE, "--env-file", "node.env"], { cwd });
  expect(stderr).toMatch(/^error: there is no kubeconfig/);
});

test.each(["run", "apply"])("%s locates bad input with no server running", async (command) => {
  const input = (await readFile(EXAMPLE, "utf8")).replace("location:", "locaton:");
  const { code, stderr } = await slipway([command, "-f", "-"], { cwd, input });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^<stdin>:\d+: spec\.locaton: .*"location"/m);
  expect(existsSync(join(cwd, ".slipway"))).toBe(false);
});

test("a refusal's first line is its cause, ahead of warnings and of what may only follow", async () => {
  await writeFile(join(cwd, "name.env"), "CLUSTER_NAME=quay\n");
  const env = { CLUSTER_NAME: "dock" };
  const input = (await readFile(EXAMPLE, "utf8")).replace(/ {2}location:.*\n/, "");
  const args = ["apply", "-f", "-", "--env-file", "name.env"];
  const { stderr } = await slipway(args, { cwd, input, env });
  expect(stderr.trimEnd().split("\n")).toEqual([
    expect.stringMatching(/^error: there is no kubeconfig/),
    expect.stringContaining("as if their objects were new"),
    expect.stringContaining("spec.location: is required"),
    "error: found 1 problem. Nothing was stored.",
    "Warning: the environment overrides the env file for CLUSTER_NAME",
  ]);
});

test("a closed pipe is no crash", async () => {
  const { child, ended } = launch(["--help"], { cwd });
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
});
