import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack, until } from "../support/local-stack.ts";
import { wholeCluster } from "../support/machines.ts";
import { azureCluster, cluster, identity, secret } from "../support/manifests.ts";

const TEAM_TOKEN = "a-token-for-an-operator-of-a-team";

async function start() {
  const tokens = [{ name: "ada", token: TEAM_TOKEN, roles: ["operator:team"] }];
  const settings = { SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) };
  const stack = await startLocalStack({ speed: 100, settings });
  const kubectl = new Kubectl(stack, { KUBECTL_APPLYSET: "true" });
  const run = (command: string, ...documents) => kubectl.run(command.split(" "), ...documents);
  const attempt = (command: string, ...documents) =>
    kubectl.attempt(command.split(" "), ...documents);
  return { ...stack, run, attempt };
}

it("kubectl lists CRDs and the cluster-api category, and learns what its user may do", async () => {
  const { run, attempt } = await start();
  await run("apply -f -", {
    apiVersion: "v1",
    kind: "List",
    items: [identity(), ...wholeCluster()],
  });
  const exported = JSON.parse(await run("get cluster-api -o json --show-managed-fields"));
  expect(exported.items.map(({ kind }) => kind).toSorted()).toEqual(
    [identity(), ...wholeCluster()].map(({ kind }) => kind).toSorted(),
  );
  const [rollout] = parseAllDocuments(readFileSync("examples/rollout.yaml", "utf8"))
    .map((document) => document.toJS())
    .filter(({ kind }) => kind === "Rollout");
  Object.assign(rollout.spec.template.spec, { priorityClassName: "high", dnsPolicy: "Default" });
  await run("apply --dry-run=client -f -", { ...exported, items: [...exported.items, rollout] });
  // Given schemas in OpenAPI v2, kubectl would itself refuse this item of a List.
  const newer = { ...wholeCluster().deployment, unheardOf: true };
  await run("apply --dry-run=client -f -", { ...exported, items: [newer] });

  expect(await run("get crd --chunk-size 40")).toMatch(
    /^clusters\.cluster\.x-k8s\.io +Cluster +v1beta1,v1beta2 +Namespaced$/m,
  );
  await run("wait --for condition=Established crd/rollouts.argoproj.io");

  const asAda = (command: string) => attempt(`auth ${command} --token ${TEAM_TOKEN}`);
  expect(await asAda("can-i list clusters -n team")).toMatchObject({ code: 0, stdout: "yes\n" });
  expect(await asAda("can-i delete clusters -n team")).toMatchObject({
    code: 1,
    stdout: 'no - this takes the admin role in namespace "team", which ada does not have\n',
  });
  const { stdout: rules } = await asAda("can-i --list -n team");
  expect(rules).toMatch(/^clusters\.cluster\.x-k8s\.io .*\[get list watch\]$/m);
  expect(rules).toMatch(/^rollouts\.argoproj\.io\/promote .*\[create\]$/m);
  expect((await asAda("whoami")).stdout).toMatch(/Username +ada\nGroups +\[operator:team\]/);
  expect((await attempt("delete cluster demo --as ada")).stderr).toContain(
    "impersonation is not supported",
  );
});

it("kubectl diffs on the server, and prunes a cluster that leaves an ApplySet", async () => {
  const { api, simulator, run, attempt } = await start();
  const signIn = [
    secret("a-password"),
    identity({ type: "ServicePrincipal", clientSecret: { name: "credentials" } }),
  ];
  const network = (spec = {}) => azureCluster("demo", spec, { annotations: {} });
  const kept = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "kept" } };
  const apply = "apply --server-side -n default --prune --applyset fleet -f -";

  await run(apply, kept, ...signIn, cluster(), network());
  await until(() => api.isReady(network()));
  const partOf = (await api.get(kept)).metadata.labels;
  const member = (each) => ({ ...each, metadata: { ...each.metadata, labels: partOf } });
  const diff = (...documents) => attempt("diff --server-side -f -", ...documents.map(member));
  expect(await diff(...signIn, cluster(), network())).toMatchObject({ code: 0, stdout: "" });
  const changed = await diff(network({ additionalTags: { team: "a" } }));
  expect(changed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^\+ +team: a$/m) });

  expect((await run(apply, kept)).match(/ pruned$/gm)).toHaveLength(4);
  await until(async () => (await api.get(signIn[0])) === undefined);
  expect(await simulator.resources()).toEqual([]);
  expect(await api.get(cluster())).toBeUndefined();
  expect(await api.get(kept)).toBeDefined();
});
