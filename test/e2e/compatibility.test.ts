import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launch, slipway } from "../cli/slipway.ts";
import { COMMANDED, everyObject, PASSPHRASE } from "../compatibility/fixture.ts";
import { readFixture, RELEASE_1, unpack } from "../compatibility/fixture.ts";
import { BEING_DELETED, REMAINING_WRITES } from "../compatibility/outcome.ts";
import { pathOf } from "../support/api-client.ts";
import { dataFolder, until } from "../support/local-stack.ts";
import { connectTo } from "../support/stack-clients.ts";

const { objects } = JSON.parse(readFixture(RELEASE_1, "recording"));
const remaining = objects.filter(({ metadata }) => !metadata.deletionTimestamp);

async function serve(folder: string) {
  const data = join(folder, "data");
  const args = ["serve", "--port", "0", "--data", data, "--speed", "20", "--workers", "1"];
  // The recorded workload cluster and Prometheus are gone, and their ports may be anyone's.
  const server = launch(args, { cwd: folder, env: { SLIPWAY_ALLOW_LOOPBACK: "false" } });
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
  });
  await server.printed("Press Ctrl-C");
  return connectTo(data);
}

async function expectToCarryOn({ api, simulator }: ReturnType<typeof connectTo>) {
  const since = Date.now();
  for (const object of BEING_DELETED) await until(async () => !(await api.get(object)));
  const networks = remaining.filter(({ kind }) =>
    ["AzureCluster", "Infrastructure"].includes(kind),
  );
  for (const object of networks) {
    await api.reconcile(object);
    await until(async () => Date.parse((await api.runs(object))[0]?.startedAt) >= since - 1000);
    await until(() => api.isReady(object));
  }
  expect((await simulator.writes()).sort()).toEqual(REMAINING_WRITES);

  const uids = (all) => Object.fromEntries(all.map((each) => [pathOf(each), each.metadata.uid]));
  const { [pathOf(COMMANDED)]: _, ...served } = uids(await everyObject(api));
  expect(served).toEqual(uids(remaining));
  const shop = await api.get(remaining.find(({ kind }) => kind === "Rollout"));
  expect(shop.status).toMatchObject({ revision: 2, currentStepIndex: 1 });
  expect(shop.status.abort).toBeFalsy();
}

test("serve opens release 1's data folder, and carries on with only the writes that were left", async () => {
  const folder = dataFolder();
  for (const file of ["stack", "tables", "bus", "azure"] as const) unpack(RELEASE_1, file, folder);
  const clients = await serve(folder);

  await expectToCarryOn(clients);
  expect(await clients.api.get(COMMANDED)).toMatchObject(COMMANDED);
});

test("restore loads release 1's export into a new installation, which carries on likewise", async () => {
  const folder = dataFolder();
  unpack(RELEASE_1, "azure", folder);
  const clients = await serve(folder);
  const env = {
    SLIPWAY_KUBECONFIG: join(folder, "data/kubeconfig"),
    SLIPWAY_EXPORT_PASSPHRASE: PASSPHRASE,
  };

  const restored = await slipway(["restore", unpack(RELEASE_1, "export", folder)], {
    cwd: folder,
    env,
  });
  expect(restored).toMatchObject({ code: 0 });
  expect(restored.stdout).toContain(`${objects.length} objects`);
  expect(await slipway(["resume"], { cwd: folder, env })).toMatchObject({ code: 0 });

  await expectToCarryOn(clients);
});
