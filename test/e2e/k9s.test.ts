import { expect, it } from "vitest";
import { K9s } from "../support/k9s.ts";
import { startLocalStack } from "../support/local-stack.ts";
import { azureCluster, cluster, identity } from "../support/manifests.ts";

const READER_TOKEN = "a-token-for-someone-who-reads";
const ESCAPE = "\u001B";

it("k9s lists a reader's clusters as they come, describes one, and lists the kinds", async () => {
  const tokens = [{ name: "reader", token: READER_TOKEN, roles: ["reader"] }];
  const settings = { SLIPWAY_STATIC_TOKENS: JSON.stringify(tokens) };
  const stack = await startLocalStack({ speed: 100, settings });
  await stack.api.apply(identity(), cluster(), azureCluster("demo", {}, { annotations: {} }));

  const k9s = new K9s(stack, `--token ${READER_TOKEN} --all-namespaces --command clusters`);
  await k9s.shows(/default +demo .*Provisioned/);
  expect(k9s.screen()).toMatch(/K8s Rev: +v1\.34\.0\+slipway/);
  await stack.api.apply(cluster("later"));
  await k9s.shows(/default +later /);

  k9s.type("d");
  await k9s.shows(
    /Describe\(default\/demo\)[^]*Infrastructure Ref:[^]*Kind: +AzureCluster[^]*Events:/,
  );
  k9s.type(ESCAPE);
  await k9s.shows(/default +later /);

  // Gardener's kind of the same name must never be what `clusters` opens.
  await k9s.open("aliases");
  await k9s.shows(/clusters +cluster\.x-k8s\.io +v1beta1 +cl cluster .* clusters /);
  expect(k9s.screen()).not.toMatch(/clusters +extensions\.gardener\.cloud/);

  await k9s.open("crd");
  await k9s.shows(/azureclusters +infrastructure\.cluster\.x-k8s\.io +AzureCluster/);
});
