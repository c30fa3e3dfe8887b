import { createHash, X509Certificate } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { AWKWARD_TEXTS } from "./full-spec.ts";
import { authorities, boot, render, TOKEN } from "./rendering.ts";

const HOST = '{{ ds.meta_data["local_hostname"] }}';
const OLD = { version: "v1.30.9" };
const v1beta1 = {
  clusterConfiguration: { apiServer: { extraArgs: { v: "2" }, timeoutForControlPlane: "20m" } },
  initConfiguration: { nodeRegistration: { name: HOST, kubeletExtraArgs: { a: "false" } } },
  joinConfiguration: { discovery: { timeout: "90s" } },
};
const timeouts = { controlPlaneComponentHealthCheckSeconds: 1200 };
const v1beta2 = {
  clusterConfiguration: { apiServer: { extraArgs: [{ name: "v", value: "2" }] } },
  initConfiguration: {
    nodeRegistration: { name: HOST, kubeletExtraArgs: [{ name: "a", value: "false" }] },
    timeouts,
  },
  joinConfiguration: { timeouts: { ...timeouts, discoverySeconds: 90 } },
};

describe.each(Object.entries({ v1beta1, v1beta2 }))("a %s spec", (apiVersion, spec) => {
  it("becomes kubeadm's v1beta4 from 1.31", async () => {
    const { kubeadm } = await boot(spec, { apiVersion });
    expect(kubeadm.ClusterConfiguration).toMatchObject({
      apiVersion: "kubeadm.k8s.io/v1beta4",
      featureGates: { ControlPlaneKubeletLocalMode: true },
    });
    expect(kubeadm.ClusterConfiguration.apiServer).toEqual({
      extraArgs: [{ name: "v", value: "2" }],
    });
    expect(kubeadm.InitConfiguration).toMatchObject({
      nodeRegistration: { name: "vm-0", kubeletExtraArgs: [{ name: "a", value: "false" }] },
      timeouts: { controlPlaneComponentHealthCheck: "20m0s" },
    });
    const join = (await boot(spec, { apiVersion, task: "join" })).kubeadm.JoinConfiguration;
    expect(join.timeouts).toEqual({
      controlPlaneComponentHealthCheck: "20m0s",
      discovery: "1m30s",
    });
    expect(join.discovery.timeout).toBeUndefined();
  });

  it("becomes v1beta3 before that", async () => {
    const { kubeadm } = await boot(spec, { apiVersion, cluster: OLD });
    expect(kubeadm.ClusterConfiguration).toMatchObject({
      apiVersion: "kubeadm.k8s.io/v1beta3",
      apiServer: { extraArgs: { v: "2" }, timeoutForControlPlane: "20m0s" },
    });
    expect(kubeadm.ClusterConfiguration.featureGates).toBeUndefined();
    expect(kubeadm.InitConfiguration.timeouts).toBeUndefined();
    const joining = await boot(spec, { apiVersion, cluster: OLD, task: "join" });
    expect(joining.kubeadm.JoinConfiguration.discovery.timeout).toBe("1m30s");
  });
});

describe("the first machine", () => {
  it("gets the authorities and the Cluster's settings, and runs kubeadm between the commands", async () => {
    const spec = { preKubeadmCommands: ["before"], postKubeadmCommands: ["after"], verbosity: 4 };
    const cluster = { podSubnet: "10.1.0.0/16,fd00::/56", apiServerPort: 443, version: "v1.36.0" };
    const { files, kubeadm, modules } = await boot(spec, { cluster });

    expect(files["/etc/kubernetes/pki/etcd/ca.key"]).toMatchObject({
      content: authorities.etcd.key,
      permissions: "0600",
    });
    expect(Object.keys(files).filter((path) => path.includes("/pki/"))).toHaveLength(8);
    expect(kubeadm.ClusterConfiguration).toMatchObject({
      clusterName: "demo",
      kubernetesVersion: "v1.36.0",
      controlPlaneEndpoint: "api.test:6443",
      networking: { podSubnet: "10.1.0.0/16,fd00::/56" },
    });
    expect(kubeadm.ClusterConfiguration.featureGates).toBeUndefined();
    expect(kubeadm.InitConfiguration.localAPIEndpoint).toEqual({ bindPort: 443 });
    expect(modules.runcmd).toEqual([
      "before",
      "kubeadm init --config /run/kubeadm/kubeadm.yaml --v 4 && echo success > /run/cluster-api/bootstrap-success.complete",
      "after",
    ]);
  });

  it("keeps an empty list of taints, which lets pods run on it", async () => {
    const { kubeadm } = await boot({ initConfiguration: { nodeRegistration: { taints: [] } } });
    expect(kubeadm.InitConfiguration.nodeRegistration.taints).toEqual([]);
  });
});

describe("a joining machine", () => {
  it("as a worker pins the CA, waits a day for the cluster, is tainted, and gets no key", async () => {
    const data = await render({}, { task: "join" });
    const { publicKey } = new X509Certificate(authorities.ca.cert);
    const digest = createHash("sha256").update(publicKey.export({ type: "spki", format: "der" }));

    expect(data).not.toContain("PRIVATE KEY");
    expect((await boot({}, { task: "join" })).kubeadm.JoinConfiguration).toEqual({
      apiVersion: "kubeadm.k8s.io/v1beta4",
      kind: "JoinConfiguration",
      discovery: {
        bootstrapToken: {
          token: TOKEN,
          apiServerEndpoint: "api.test:6443",
          caCertHashes: [`sha256:${digest.digest("hex")}`],
        },
      },
      nodeRegistration: {
        taints: [{ key: "node.cluster.x-k8s.io/uninitialized", effect: "NoSchedule" }],
      },
      timeouts: { discovery: "24h0m0s" },
    });
  });

  it("of the control plane gets the authorities, and kubeadm's own taint", async () => {
    const { files, kubeadm } = await boot({}, { task: "join-control-plane" });
    expect(files["/etc/kubernetes/pki/sa.pub"].content).toMatch(/^-----BEGIN PUBLIC KEY/);
    expect(kubeadm.JoinConfiguration.controlPlane).toEqual({});
    expect(kubeadm.JoinConfiguration.nodeRegistration.taints).toBeUndefined();
  });

  it.each([
    [{ exec: { command: "sign-in" } }, undefined],
    [undefined, TOKEN],
  ])("with a discovery file for the user %j gets the token %s", async (user, token) => {
    const file = { kubeConfigPath: "/etc/discovery", kubeConfig: { user } };
    const spec = JSON.parse(JSON.stringify({ joinConfiguration: { discovery: { file } } }));
    const { files, kubeadm } = await boot(spec, { task: "join" });

    expect(kubeadm.JoinConfiguration.discovery).toEqual({
      file: { kubeConfigPath: "/etc/discovery" },
      tlsBootstrapToken: token,
    });
    expect(parse(files["/etc/discovery"].content).clusters[0].cluster).toEqual({
      server: "https://api.test:6443",
      "certificate-authority-data": btoa(authorities.ca.cert),
    });
  });
});

describe("a user's text", () => {
  async function expectIntact(text: string, arrives = text) {
    const { files, modules, kubeadm } = await boot({
      files: [{ path: "/text", content: text }],
      preKubeadmCommands: [text],
      clusterConfiguration: { apiServer: { extraArgs: { text } } },
    });
    expect(files["/text"].content).toBe(arrives);
    expect(modules.runcmd[0]).toBe(arrives);
    expect(kubeadm.ClusterConfiguration.apiServer.extraArgs[0].value).toBe(arrives);
  }

  it.each(AWKWARD_TEXTS)("arrives as it was written: %j", (text) => expectIntact(text));

  it("does so whatever it is, and only a lookup of instance data is replaced", async () => {
    const pieces = ["{", "}", "%", "#", "\n", " ", "\t", "'", '"', "\\", ":", "-", "é", "a", HOST];
    const texts = fc.array(fc.constantFrom(...pieces, "{{ v1.local_hostname }}"), { maxLength: 8 });
    const property = fc.asyncProperty(texts, (parts) =>
      expectIntact(parts.join(""), parts.map((part) => (part.length > 1 ? "vm-0" : part)).join("")),
    );
    await fc.assert(property, { numRuns: 200 });
  });
});

describe("content from a Secret", () => {
  const from = (key: string, name = "s") => ({ secret: { name, key } });
  const packed = gzipSync("hello");
  const values = { text: "a\n", packed, hash: "$6$x\n", bad: "{{ hunter2 }}" };
  const secrets = (name: string) => (name === "s" ? values : undefined);

  it("arrives whole, binary too, and a Template is given the control plane's version", async () => {
    const spec = {
      files: [
        { path: "/text", contentFrom: from("text") },
        { path: "/packed", encoding: "gzip", contentFrom: from("packed") },
        { path: "/version", contentFormat: "Template", content: "{{ .controlPlane.version }}" },
      ],
      users: [{ name: "ops", passwdFrom: from("hash") }],
    };
    const { files, modules } = await boot(spec, { secrets });
    expect(files["/text"].content).toBe("a\n");
    expect(files["/packed"]).toMatchObject({
      encoding: "gzip+base64",
      content: packed.toString("base64"),
    });
    expect(files["/version"].content).toBe("v1.33.4");
    expect(modules.users).toEqual([{ name: "ops", passwd: "$6$x" }]);
  });

  it.each([
    [
      { contentFrom: from("text", "gone") },
      /^spec.files\[0\].contentFrom: Secret default\/gone does not/,
    ],
    [{ contentFrom: from("constructor") }, /has no key "constructor"/],
    [{ contentFrom: from("bad"), contentFormat: "Template" }, /its template fails at 1:\d+$/],
  ])("that is faulty is named and not quoted: %j", async (file, message) => {
    await expect(render({ files: [{ path: "/a", ...file }] }, { secrets })).rejects.toThrow(
      message,
    );
  });
});

it("refuses data that Azure would, and names the largest file", async () => {
  const withFile = (size: number) =>
    render({ files: [{ path: "/big", content: "x".repeat(size) }] });
  const room = 65_535 - (await withFile(1)).length + 1;
  expect(await withFile(room)).toHaveLength(65_535);
  await expect(withFile(room + 1)).rejects.toThrow(
    /65536 bytes \(the largest file is \/big.*takes 65535/,
  );
});
