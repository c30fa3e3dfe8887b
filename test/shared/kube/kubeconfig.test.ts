import { expect, it } from "vitest";
import { readKubeconfig } from "../../../shared/kube/kubeconfig.ts";
import { KUBE_TOKEN, kubeconfigFor } from "../../support/kubeconfig.ts";

const PEM = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
const DATA = Buffer.from(PEM).toString("base64");

it("reads the server and the inline credentials", () => {
  const cluster = { "certificate-authority-data": DATA, "tls-server-name": "api.internal" };
  const user = { "client-certificate-data": DATA, "client-key-data": DATA, exec: null };

  expect(readKubeconfig(kubeconfigFor(cluster, user), undefined)).toEqual({
    server: new URL("https://kube.test:6443"),
    tls: { ca: PEM, cert: PEM, key: PEM, serverName: "api.internal" },
  });
});

it.each([
  ["with a byte order mark and CRLF", `\uFEFF${kubeconfigFor().replaceAll("\n", "\r\n")}`],
  ["with one context that is not marked current", kubeconfigFor().replace(/current-.*\n/, "")],
  ["with another user that runs a program", `${kubeconfigFor()}  - {name: b, user: {exec: {}}}\n`],
])("reads a file %s", (_, text) => {
  expect(readKubeconfig(text, undefined).token).toBe(KUBE_TOKEN);
});

it.each([
  ["user.exec", {}, { exec: { command: "kubelogin" } }],
  ["user.auth-provider", {}, { "auth-provider": { name: "oidc" } }],
  ["user.tokenFile", {}, { tokenFile: "token" }],
  ["user.token-file", {}, { "token-file": "token" }],
  ["user.client-certificate", {}, { "client-certificate": "a.crt" }],
  ["user.client-key", {}, { "client-key": "a.key" }],
  ["user.as", {}, { as: "root" }],
  ["user.password", {}, { password: KUBE_TOKEN }],
  ["user.tokn", {}, { tokn: KUBE_TOKEN }],
  ["user.token", {}, { token: `${KUBE_TOKEN}\nX-Remote-User: root` }],
  ["client-certificate-data", {}, { "client-certificate-data": DATA }],
  ["cluster.certificate-authority", { "certificate-authority": "ca.crt" }, {}],
  ["certificate-authority-data", { "certificate-authority-data": "AAAA" }, {}],
  ["cluster.proxy-url", { "proxy-url": "https://proxy.test" }, {}],
  ["cluster.insecure-skip-tls-verify", { "insecure-skip-tls-verify": true }, {}],
  ["cluster.server", { server: "http://kube.test" }, {}],
  ["cluster.server", { server: `https://a:${KUBE_TOKEN}@kube.test` }, {}],
])("refuses %s by name, and quotes no secret", (field, cluster, user) => {
  const read = () => readKubeconfig(kubeconfigFor(cluster, user), undefined);

  expect(read).toThrow(`${field} `);
  expect(read).not.toThrow(KUBE_TOKEN);
});

it.each([
  [`a: b\ntoken: [${KUBE_TOKEN}`, undefined, "line 2 is not valid YAML"],
  [btoa(kubeconfigFor()), undefined, "it may be encoded twice"],
  ["clusters: 3", undefined, "clusters is not as kubectl writes it"],
  ["clusters: []", undefined, "it has no current-context"],
  [kubeconfigFor(), "other", 'it has no context named "other"'],
])("says what is wrong with the file: %#", (text, context, message) => {
  expect(() => readKubeconfig(text, context)).toThrow(message);
});
