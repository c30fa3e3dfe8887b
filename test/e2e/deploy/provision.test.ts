import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { delimiter, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { slipway } from "../../cli/slipway.ts";
import { dataFolder, startLocalStack } from "../../support/local-stack.ts";
import { findProgram } from "../../support/programs.ts";
import { APP_ID, TENANT } from "./deployment.ts";

const run = promisify(execFile);
const HOOK = parse(readFileSync("azure.yaml", "utf8")).hooks.postprovision.posix.run;

/** The two things that the hook asks of Resource Manager. */
async function startResourceManager() {
  const { key, cert, ca } = await createCertificates();
  const written: string[] = [];
  const server = createServer({ key, cert }, (request, response) => {
    void text(request).then((body) => {
      const resolved = { name: "SLIPWAY_ENCRYPTION_KEY", properties: { status: "Resolved" } };
      if (request.headers.authorization !== "Bearer from-azd") response.statusCode = 401;
      else if (request.method === "PUT") written.push(JSON.parse(body).properties.value);
      else if (request.url!.includes("/secrets/") && !written[0]) response.statusCode = 404;
      response.end(JSON.stringify({ value: [resolved] }));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/`, ca, written };
}

test("the hook makes one key however often it runs, and a kubeconfig for slipway and kubectl", async () => {
  const [arm, { endpoints }] = await Promise.all([startResourceManager(), startLocalStack()]);
  const cwd = dataFolder();
  for (const name of ["scripts", "node_modules"]) symlinkSync(resolve(name), join(cwd, name));
  const program = (name: string, answer: object) =>
    writeFileSync(join(cwd, name), `#!/bin/sh\necho '${JSON.stringify(answer)}'\n`, {
      mode: 0o755,
    });
  program("azd", { token: "from-azd" });
  program("kubelogin", {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    kind: "ExecCredential",
    status: { token: endpoints.token },
  });
  const authorities = join(cwd, "ca.pem");
  writeFileSync(authorities, `${arm.ca}\n${endpoints.ca}`);
  const shell = {
    PATH: cwd + delimiter + process.env.PATH,
    HOME: cwd,
    NODE_EXTRA_CA_CERTS: authorities,
  };
  const env = {
    ...shell,
    AZURE_ENV_NAME: "prod",
    AZURE_TENANT_ID: TENANT,
    SLIPWAY_APP_ID: APP_ID,
    SLIPWAY_URL: endpoints.api,
    SLIPWAY_RESOURCE_MANAGER: arm.url,
    SLIPWAY_SITE_ID: "/subscriptions/s/site",
    SLIPWAY_VAULT_ID: "/subscriptions/s/vault",
    SLIPWAY_KEY_NAME: "encryption-key",
    SLIPWAY_SPARE_KEY_NAME: "",
  };

  const first = await run("sh", ["-c", HOOK], { cwd, env });
  const second = await run("sh", ["-c", HOOK], { cwd, env });
  expect(first).toEqual({ stdout: expect.stringContaining("was made"), stderr: "" });
  expect(second.stdout).toContain("was kept");
  expect(arm.written.map((key) => Buffer.from(key, "base64").length)).toEqual([32]);
  const kubeconfig = join(cwd, ".azure/prod/kubeconfig");
  expect(first.stdout + readFileSync(kubeconfig, "utf8")).not.toContain(arm.written[0]);

  const get = ["get", "azureclusters", "--kubeconfig", kubeconfig];
  expect(await slipway(get, { cwd, env: shell })).toMatchObject({ code: 0 });
  const kubectl = run(findProgram("kubectl"), [...get, "--certificate-authority", authorities], {
    env: shell,
  });
  expect((await kubectl).stderr).toContain("No resources found");
});
