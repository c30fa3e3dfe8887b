import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MINUTE } from "../../../../../shared/runtime/clock.ts";
import { wholeCluster, workloadCluster, worldWithMachines } from "../../../../support/machines.ts";
import { identity, secret } from "../../../../support/manifests.ts";
import type { World } from "../../../../support/world.ts";
import { exported, restore, resume, successorOf } from "../../../operations/installations.ts";
import { rowsOf, suspend } from "../../../operations/installations.ts";
import { proxy, releasesIn, resourceSet } from "../../addons/bare-cluster.ts";

const CANARY = "canary-7f3a9c1e5b";

function secretOf(name: string, stringData: object, type = "Opaque") {
  const metadata = { name, namespace: "default" };
  return { apiVersion: "v1", kind: "Secret", metadata, type, stringData };
}

async function secretsIn(world: World) {
  const { body } = await world.api.request("GET", "/api/v1/secrets");
  return Object.fromEntries(body.items.map(({ metadata, data }) => [metadata.name, data]));
}

/** A piece of each key, token and supplied value, as text and at each alignment of base64. */
function tracesOf(secrets: Record<string, Record<string, string>>) {
  const texts = Object.values(secrets).flatMap((data) => Object.values(data).map(atob));
  const pieces = texts.flatMap((text) => [
    ...(/PRIVATE KEY-----\n.*\n\s*(.{40})/.exec(text)?.slice(1) ?? []),
    ...(/client-key-data: .{120}(.{40})/.exec(text)?.slice(1) ?? []),
    ...(/^\w{6}\.(\w{16})$/.exec(text)?.slice(1) ?? []),
  ]);
  return [...new Set([CANARY, "## template: jinja", ...pieces])].flatMap((piece) => [
    piece,
    ...[0, 1, 2].map((skipped) => btoa(piece.slice(skipped)).slice(0, -4)),
  ]);
}

test("a cluster's secrets are only ever in Secrets, and a restore carries on with them", async () => {
  const world = await worldWithMachines();
  const from = { secret: { name: "supplied", key: "text" } };
  const manifests = wholeCluster({
    labels: { tier: "test" },
    kubeadm: { users: [{ name: "ops", passwdFrom: from }] },
  });
  const inner = JSON.stringify(secretOf("inner", { text: CANARY }));
  const login = JSON.stringify({ auths: { "registry.test": { auth: CANARY } } });
  const unsealed: unknown[] = [];
  await world.api.delete(identity());
  await world.settle();
  await world.api.apply(
    secret(CANARY),
    identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } }),
    secretOf("supplied", { text: CANARY, "config.json": login }),
    secretOf("manifests", { inner }, "addons.cluster.x-k8s.io/resource-set"),
    resourceSet({ resources: [{ kind: "Secret", name: "manifests" }] }),
    proxy({ repoURL: "oci://registry.test/charts", credentials: { secret: { name: "supplied" } } }),
    ...manifests,
  );
  const workload = workloadCluster(world);
  await world.until(() => workload.nodes().length === 1);
  unsealed.push((await rowsOf(world)).filter((row) => !row.secret));
  workload.installAddons();
  await world.until(() => world.api.isReady(manifests.cluster));
  const secrets = await secretsIn(world);
  await suspend(world);
  const { path } = await exported(world);

  unsealed.push(readFileSync(path, "utf8"), world.logs, world.bus.sent);
  const text = JSON.stringify(unsealed);
  const traces = tracesOf(secrets);
  expect(traces.length).toBeGreaterThanOrEqual(4 * 8);
  expect(traces.filter((trace) => text.includes(trace))).toEqual([]);

  const mark = world.azure.requests().length;
  const next = Object.assign(successorOf(world), { clusters: world.clusters });
  next.restartWith({ SLIPWAY_MACHINES: "true" });
  await restore(next, path);
  await resume(next);
  await next.pass(25 * MINUTE);

  expect(next.requestsSince(mark).length).toBeGreaterThan(0);
  expect(next.writesSince(mark)).toEqual([]);
  expect(await secretsIn(next)).toEqual(secrets);
  expect(await releasesIn(next)).toMatchObject([{ status: { revision: 1 } }]);
  expect(await next.api.isReady(manifests.cluster)).toBe(true);
});
