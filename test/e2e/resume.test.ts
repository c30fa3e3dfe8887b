import { expect, onTestFinished, test } from "vitest";
import { launch } from "../cli/slipway.ts";
import { dataFolder, until } from "../support/local-stack.ts";
import { azureCluster, identity } from "../support/manifests.ts";
import { connectTo } from "../support/stack-clients.ts";

const demo = azureCluster();

async function serve(dataDir: string, speed = "20") {
  const args = ["serve", "--port", "0", "--data", dataDir, "--speed", speed, "--workers", "1"];
  // A lease that the killed worker held lasts for as long as a phase may.
  const env = { SLIPWAY_PHASE_TIMEOUT: "10s" };
  const server = launch(args, { cwd: dataDir, env });
  onTestFinished(async () => {
    server.child.kill();
    await server.ended;
  });
  await server.printed("Press Ctrl-C");
  return { ...server, ...connectTo(dataDir) };
}

/** Restarts, and gives the writes of both lives beside those that the resources needed. */
async function resume(dataDir: string) {
  const { api, simulator } = await serve(dataDir);
  await until(() => api.isReady(demo));

  const names = (await simulator.resources()).map(({ name }) => `PUT ${name}`);
  return { needed: names.sort(), made: (await simulator.writes()).sort() };
}

test("killed before Azure answers the NAT gateway's PUT, serve resumes and repeats no write", async () => {
  const dataDir = dataFolder();
  const first = await serve(dataDir);
  // Azure takes the write and holds back its answer, so the kill cannot come too late.
  await first.simulator.addFault({
    kind: "delay",
    when: "after",
    seconds: 3600,
    method: "PUT",
    path: "/natGateways/",
  });
  await first.api.apply(identity(), demo);
  const before = await until(async () => {
    const names = (await first.simulator.resources()).map(({ name }) => name);
    return names.includes("demo-node-natgw") && names;
  });
  first.child.kill("SIGKILL");
  await first.ended;
  expect(before).not.toContain("demo-node-subnet");

  const { needed, made } = await resume(dataDir);
  expect(made).toHaveLength(11);
  expect(made).toEqual(needed);
});

test("killed while it waits for the NAT gateway's operation, serve resumes and repeats no write", async () => {
  const dataDir = dataFolder();
  // Slowly, so that the operation stays in the status for long enough to be seen.
  const first = await serve(dataDir, "2");
  await first.api.apply(identity(), demo);
  await until(async () => {
    const { status } = await first.api.get(demo);
    return JSON.stringify(status?.longRunningOperationStates ?? []).includes('"demo-node-natgw"');
  });
  first.child.kill("SIGKILL");
  await first.ended;

  const { needed, made } = await resume(dataDir);
  expect(made).toHaveLength(11);
  expect(made).toEqual(needed);
});
