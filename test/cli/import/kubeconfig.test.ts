import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { readClusterKubeconfig } from "../../../cli/client/kubeconfig.ts";
import { httpsTransport } from "../../../cli/client/transport.ts";
import { createCertificates } from "../../../infra/local/certificates.ts";
import { dataFolder } from "../../support/local-stack.ts";

const { key, cert, ca } = await createCertificates();

/** What a server sees of a client that has this user, in the context "second" of its kubeconfig. */
async function seenAs(user: object, context = "second") {
  const options = { key, cert, requestCert: true, rejectUnauthorized: false };
  const server = createServer(options, ({ headers, socket }, response) => {
    const name = (socket as TLSSocket).getPeerCertificate().subject?.CN;
    response.end(JSON.stringify({ name, authorization: headers.authorization }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address() as AddressInfo;
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority-data": btoa(ca) };
  const config = {
    "current-context": "first",
    clusters: [{ name: "management", cluster }],
    users: [
      { name: "first", user: { token: "wrong" } },
      { name: "second", user },
    ],
    contexts: ["first", "second"].map((name) => ({
      name,
      context: { cluster: "management", user: name },
    })),
  };
  const folder = dataFolder();
  const files = { kubeconfig: JSON.stringify(config), "user.crt": cert, "user.key": key };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const send = httpsTransport(await readClusterKubeconfig(join(folder, "kubeconfig"), context));
  return (await send("GET", "/")).body;
}

function pluginThatGives(status: object) {
  const apiVersion = "client.authentication.k8s.io/v1";
  const answer = JSON.stringify({ apiVersion, kind: "ExecCredential", status });
  return { exec: { apiVersion, command: process.execPath, args: ["-p", JSON.stringify(answer)] } };
}

test.each([
  ["a token", { token: "good" }, { authorization: "Bearer good" }],
  [
    "a certificate",
    { "client-certificate-data": btoa(cert), "client-key-data": btoa(key) },
    { name: "localhost" },
  ],
  [
    "files beside the kubeconfig",
    { "client-certificate": "user.crt", "client-key": "user.key" },
    { name: "localhost" },
  ],
  [
    "a plugin's certificate",
    pluginThatGives({ clientCertificateData: cert, clientKeyData: key }),
    { name: "localhost" },
  ],
])("a management cluster is reached with %s", async (_, user, seen) => {
  expect(await seenAs(user)).toEqual(seen);
});

test.each([
  [{ token: "good" }, "third", 'has no context "third"; it has first, second'],
  [
    { "client-certificate": "user.crt" },
    "second",
    "a client-certificate and a client-key go together",
  ],
  [{ token: "good", as: "someone" }, "second", "as is not supported"],
])("a kubeconfig that cannot be used says why: %j", async (user, context, message) => {
  await expect(seenAs(user, context)).rejects.toThrow(message);
});
