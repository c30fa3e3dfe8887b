import { readFileSync } from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { startIssuer } from "../support/issuer.ts";
import { Kubectl } from "../support/kubectl.ts";
import { startLocalStack } from "../support/local-stack.ts";

const words = (command: string) => command.split(" ");

it("the commands at the top of the kubectl page build a network", async () => {
  const stack = await startLocalStack();
  const kubectl = new Kubectl(stack);
  const [, block = ""] = readFileSync("docs/kubectl.md", "utf8").split("```");

  for (const [, command = ""] of block.matchAll(/^kubectl (.*)$/gm))
    await kubectl.run(words(command));

  expect(await stack.simulator.resources()).toHaveLength(11);
});

it("kubectl signs in with an issuer's token, and is told which role it lacks", async () => {
  const issuer = await startIssuer(Date.now);
  onTestFinished(() => issuer.close());
  const kubectl = new Kubectl(await startLocalStack({ settings: issuer.settings }));
  const as = async (roles: string[], command: string) =>
    kubectl.attempt([`--token=${await issuer.token(roles)}`, ...words(command)]);

  expect((await as([], "get azureclusters")).stderr).toContain("takes the reader role");
  expect((await as(["reader"], "create namespace team")).stderr).toContain("takes the admin role");
  expect(await as(["admin"], "create namespace team")).toMatchObject({ code: 0 });
  expect((await as(["reader"], "get namespace team -o yaml")).stdout).toContain(
    "someone@example.com",
  );
});

it("the encryption key can be rotated as the security page says", async () => {
  const first = await startLocalStack();
  await new Kubectl(first).run(words("create secret generic login --from-literal=user=ada"));
  await first.stop();
  vi.stubEnv("SLIPWAY_ENCRYPTION_KEY", Buffer.alloc(32, 9).toString("base64"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const kubectl = new Kubectl(await startLocalStack({ dataDir: first.dataDir }));
  const rotate = words("create --raw /rotate-key -f /dev/null");

  expect(await kubectl.run(rotate)).toContain('{"rewritten":1}');
  expect(await kubectl.run(rotate)).toContain('{"rewritten":0}');
  expect(await kubectl.run(words("get secret login -o jsonpath={.data.user}"))).toBe(btoa("ada"));
});
