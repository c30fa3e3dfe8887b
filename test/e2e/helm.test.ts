import { randomBytes } from "node:crypto";
import { expect, it } from "vitest";
import type { Manifest } from "../../shared/model/object.ts";
import { aksCluster } from "../support/aks.ts";
import { chartOf, Helm } from "../support/helm.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { azureCluster, cluster, identity, secret } from "../support/manifests.ts";

const TEAM_TOKEN = "a-token-for-the-admin-of-a-team";
const POLICY = "slipway.dev/deletion-policy";

const inTeam = (manifest) => ({
  ...manifest,
  metadata: { ...manifest.metadata, namespace: "team" },
});
const SIGN_IN = [
  secret("a-password"),
  identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } }),
];
const SPEC = {
  identityRef: { name: "identity" },
  additionalTags: { release: "{{ .Values.tag }}" },
};

async function start(manifests: Manifest[]) {
  const tokens = [{ name: "team", token: TEAM_TOKEN, roles: ["admin:team"] }];
  const settings = { SLIPWAY_MACHINES: "true", SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) };
  const stack = await startLocalStack({ speed: 200, settings });
  const stored = async () =>
    (await Promise.all(manifests.map((each) => stack.api.get(each)))).filter(Boolean);
  const releaseSecrets = async () =>
    (await stack.api.request("GET", "/api/v1/secrets?labelSelector=owner=helm")).body.items;
  return { ...stack, stored, releaseSecrets };
}

it("Helm 4 installs, upgrades, rolls back and uninstalls an AKS cluster, and waits for each", async () => {
  const aks = aksCluster({
    api: "managed",
    spec: SPEC,
    pools: [{ name: "pool0", mode: "System" }],
  });
  const manifests = [...SIGN_IN, ...aks].map(inTeam);
  const stack = await start(manifests);
  const { api, simulator, stored, releaseSecrets } = stack;
  const helm = new Helm("helm4", stack);
  const chart = chartOf(manifests);
  const tagInAzure = async () =>
    (await simulator.resources()).find(({ id }) => id.endsWith("/managedClusters/demo"))?.tags?.[
      "release"
    ];

  await helm.run(`install demo ${chart} -n team --create-namespace --set tag=one --wait`);
  expect(await api.isReady(inTeam(aks.cluster))).toBe(true);
  expect(await tagInAzure()).toBe("one");
  expect(
    await api.get({ apiVersion: "v1", kind: "Namespace", metadata: { name: "team" } }),
  ).toBeDefined();

  // The rest takes only the admin of the release's namespace.
  const run = (command: string) => helm.run(`${command} -n team --kube-token ${TEAM_TOKEN}`);
  await run(`upgrade demo ${chart} --set tag=two --wait`);
  expect(await tagInAzure()).toBe("two");
  await run("rollback demo 1 --wait");
  expect(await tagInAzure()).toBe("one");
  expect(JSON.parse(await run("history demo -o json"))).toMatchObject([
    { revision: 1, status: "superseded" },
    { revision: 2, status: "superseded" },
    { revision: 3, status: "deployed", description: "Rollback to 1" },
  ]);

  await run("uninstall demo --wait");
  expect(await stored()).toEqual([]);
  expect(await releaseSecrets()).toEqual([]);
  expect(await simulator.resources()).toEqual([]);
});

it("Helm 3 installs a large chart, and uninstalls it once its Cluster is not protected", async () => {
  const demo = inTeam(cluster());
  const network = inTeam(azureCluster("demo", SPEC, { annotations: {} }));
  const manifests = [...SIGN_IN.map(inTeam), network, demo];
  const stack = await start(manifests);
  const { api, simulator, stored, releaseSecrets } = stack;
  const helm = new Helm("helm", stack);
  // Helm keeps a chart's files in the release's Secret, which Kubernetes limits to 1 MiB too.
  const chart = chartOf(manifests, { "ballast.bin": randomBytes(720_000) });

  await helm.run(`install demo ${chart} -n team --create-namespace --set tag=one`);
  const [{ data }] = await releaseSecrets();
  expect(Buffer.from(data.release, "base64").length).toBeGreaterThan(950_000);
  await until(() => api.isReady(network));

  await api.annotate(demo, { [POLICY]: "protect" });
  expect((await helm.attempt("uninstall demo -n team")).code).toBe(1);
  expect((await api.get(network)).metadata.deletionTimestamp).toBeUndefined();

  await api.annotate(demo, { [POLICY]: null });
  await helm.run("uninstall demo -n team");
  await until(async () => (await stored()).length === 0);
  expect(await releaseSecrets()).toEqual([]);
  expect(await simulator.resources()).toEqual([]);
});
