import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { select, selectionOf } from "../../cli/commands/selection.ts";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack } from "../support/local-stack.ts";

const API_VERSION = "infrastructure.cluster.x-k8s.io/v1beta2";
const template = (kind: string, name: string) => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { name },
  spec: { template: { spec: { size: 1 } } },
});

it("kubectl applies a well-known provider's kind at once, and any other once one is stored", async () => {
  const stack = await startLocalStack();
  const kubectl = new Kubectl(stack);
  const apply = ["apply", "-f", "-"];
  const second = template("AWSClusterTemplate", "second");

  expect(await kubectl.run(apply, template("DevClusterTemplate", "dev"))).toContain("created");
  expect((await kubectl.attempt(apply, second)).stderr).toContain("no matches for kind");

  const file = join(stack.dataDir, "template.json");
  writeFileSync(file, JSON.stringify(template("AWSClusterTemplate", "first")));
  const path = `/apis/${API_VERSION}/namespaces/default/awsclustertemplates`;
  const chunked = await kubectl.attempt(["create", "-f", file, "--raw", path]);
  expect(chunked.stderr).toContain("send it with a Content-Length");
  await stack.api.request("POST", path, template("AWSClusterTemplate", "first"));

  expect(await kubectl.run(apply, second)).toContain("created");
  expect(await kubectl.run(["get", "awsclustertemplates"])).toMatch(/first.*\nsecond/);
  const flags = { kubeconfig: join(stack.dataDir, "kubeconfig") };
  expect(await selectionOf(select("awsclustertemplate/first", undefined, flags))).toMatchObject({
    kind: { kind: "AWSClusterTemplate", versions: ["v1beta2"] },
  });
});
