import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadDrafts } from "../../cli/apply/load.ts";
import { review } from "../../cli/apply/review.ts";
import { store } from "../../cli/apply/store.ts";
import { waitUntilReady } from "../../cli/apply/wait.ts";
import { commandIn } from "../cli/command.ts";
import { filesIn } from "../support/files-in.ts";
import { World } from "../support/world.ts";

/** Those that need only Azure run here. Each number is how many resources it makes. */
const ON_AZURE = {
  "class.yaml": 22,
  "cluster.yaml": 11,
  "infrastructure.yaml": 10,
  "plain.yaml": 11,
};

/** The others need a real cluster. Each is applied to one by this file of the end-to-end tests. */
const ON_A_CLUSTER = {
  "etcd-readiness.yaml": "test/e2e/etcd.test.ts",
  "rollout.yaml": "test/support/openshift/release.ts",
  "workload-cluster/etcd-reader.yaml": "test/e2e/etcd.test.ts",
  "workload-cluster/rollout-access.yaml": "test/support/openshift/project.ts",
  "workload-cluster/rollout-app.yaml": "test/support/openshift/project.ts",
};

test("every example has a test that runs it", () => {
  const tested = Object.keys({ ...ON_AZURE, ...ON_A_CLUSTER }).toSorted();

  expect(filesIn("examples"), "run it in a test, and list it in this file").toEqual(tested);
  for (const [name, file] of Object.entries(ON_A_CLUSTER)) {
    expect(readFileSync(file, "utf8"), file).toContain(`"examples/${name}"`);
  }
});

test.each(Object.entries(ON_AZURE))("%s becomes ready, with %i resources", async (name, count) => {
  const world = new World();
  const { client, terminal, wait } = commandIn(world);
  const input = await loadDrafts({ filename: [`examples/${name}`] }, terminal);

  await waitUntilReady(client, await store(client, await review(client, input), terminal), wait);

  expect(world.writesSince()).toHaveLength(count);
});
