import { createPrivateKey, generateKeyPairSync, X509Certificate } from "node:crypto";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import {
  createAuthority,
  DAY,
  issueClientCertificate,
} from "../../../../../shared/jobs/machines/secrets/certificates.ts";
import {
  ensureClusterSecrets,
  keepClusterSecrets,
} from "../../../../../shared/jobs/machines/secrets/cluster-secrets.ts";
import { kinds } from "../../../../../shared/kinds.ts";
import { reviseOrBlock } from "../../../../../shared/engine/writes/object-writer.ts";
import { readKubeconfig } from "../../../../../shared/kube/kubeconfig.ts";
import { Admission } from "../../../../../shared/model/admission/revise.ts";
import { ConflictError } from "../../../../../shared/store/errors.ts";
import { cluster as clusterManifest } from "../../../../support/manifests.ts";
import { VirtualClock } from "../../../../support/virtual-clock.ts";

const FAST = { encryptionAlgorithm: "ECDSA-P256" };
const now = new VirtualClock().now();
const pair = await createAuthority({ now, algorithm: "ECDSA-P384" });
const other = await createAuthority({ now: now - 2 * DAY, lifetime: DAY, algorithm: "ECDSA-P256" });
const leaf = await issueClientCertificate(pair, { commonName: "leaf", now });
const edwards = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });

/** Secrets that pass real admission, and are written on the store's condition. */
function scene(clusterConfiguration: object = FAST) {
  const clock = new VirtualClock();
  const admission = new Admission(kinds, clock);
  const secrets = new Map();
  const objects = {
    get: async ({ name }) => secrets.get(name),
    async apply(manifest, live?) {
      const { name } = manifest.metadata;
      if (secrets.get(name) !== live) throw new ConflictError(name);
      return secrets.set(name, reviseOrBlock(admission, manifest, live)).get(name);
    },
  };
  const controlPlaneEndpoint = { host: "api.test", port: 6443 };
  const cluster = reviseOrBlock(admission, clusterManifest("demo", { controlPlaneEndpoint }));
  const controlPlane = { spec: { kubeadmConfigSpec: { clusterConfiguration } } };
  const context = { objects, clock, record: () => {} };
  const valueOf = (name: string, key: string) => atob(secrets.get(name).data[key]);
  return {
    clock,
    cluster,
    secrets,
    valueOf,
    kubeconfig: () => readKubeconfig(valueOf("demo-kubeconfig", "value"), undefined),
    keep: () => keepClusterSecrets(context, cluster),
    ensure: (initialized = false) =>
      ensureClusterSecrets(context, cluster, controlPlane, { initialized }),
    supply: (name: string, stringData: object) =>
      objects.apply({ apiVersion: "v1", kind: "Secret", metadata: { name }, stringData }),
  };
}

const tls = ({ cert, key }) => ({ "tls.crt": cert, "tls.key": key });

describe("a cluster's Secrets", () => {
  it("are made as Cluster API makes them, and go with the Cluster", async () => {
    const { ensure, secrets, valueOf, kubeconfig, cluster } = scene({});
    const { ca, sa } = await ensure();

    expect([...secrets.keys()].toSorted((a, b) => a.localeCompare(b))).toEqual(
      ["ca", "etcd", "kubeconfig", "proxy", "sa"].map((suffix) => `demo-${suffix}`),
    );
    for (const { type, metadata } of secrets.values()) {
      expect(type).toBe("cluster.x-k8s.io/secret");
      expect(metadata.labels).toEqual({ "cluster.x-k8s.io/cluster-name": "demo" });
      expect(metadata.ownerReferences).toMatchObject([{ uid: cluster.metadata.uid }]);
    }
    const authority = new X509Certificate(ca.cert);
    expect(authority).toMatchObject({ ca: true, subject: "CN=kubernetes" });
    expect(authority.publicKey.asymmetricKeyDetails?.modulusLength).toBe(2048);
    expect(Date.parse(authority.validTo) - now).toBe(3650 * DAY);
    expect(sa.cert).toMatch(/^-----BEGIN PUBLIC KEY/);

    const admin = new X509Certificate(kubeconfig().tls.cert!);
    expect(admin.subject).toBe("O=system:masters\nCN=kubernetes-admin");
    expect(admin.verify(authority.publicKey)).toBe(true);
    expect(parse(valueOf("demo-kubeconfig", "value"))["current-context"]).toBe("demo-admin@demo");
  });

  it("have the key type and lifetime that the control plane asks for", async () => {
    const { ca } = await scene({ ...FAST, caCertificateValidityPeriodDays: 400 }).ensure();
    expect(createPrivateKey(ca.key).asymmetricKeyType).toBe("ec");
    expect(Date.parse(new X509Certificate(ca.cert).validTo) - now).toBe(400 * DAY);
  });

  it("are the same for two runs that race", async () => {
    const { ensure, valueOf, kubeconfig } = scene();
    const [first, second] = await Promise.all([ensure(), ensure()]);
    expect(second).toEqual(first);
    expect(valueOf("demo-etcd", "tls.key")).toBe(first.etcd.key);
    expect(kubeconfig().tls.ca).toBe(first.ca.cert);
  });

  it("are completed after a crash, but never once a machine may hold them", async () => {
    const { ensure, secrets } = scene();
    const { ca } = await ensure();
    secrets.delete("demo-etcd");
    await expect(ensure(true)).rejects.toThrow(/demo-etcd does not exist.*restore it/);
    expect(secrets.has("demo-etcd")).toBe(false);
    expect((await ensure()).ca).toEqual(ca);
  });

  it("outlive a Cluster whose machines are orphaned", async () => {
    const { ensure, keep, secrets } = scene();
    await ensure();
    await keep();
    expect([...secrets.values()].flatMap(({ metadata }) => metadata.ownerReferences ?? [])).toEqual(
      [],
    );
  });
});

describe("a supplied Secret", () => {
  it("wins, and gets no owner", async () => {
    const { ensure, supply, secrets, kubeconfig } = scene();
    const supplied = await supply("demo-ca", tls(pair));
    expect((await ensure()).ca).toEqual(pair);
    expect(secrets.get("demo-ca")).toBe(supplied);
    const admin = new X509Certificate(kubeconfig().tls.cert!);
    expect(admin.verify(new X509Certificate(pair.cert).publicKey)).toBe(true);
  });

  it.each([
    ["needs both tls.crt and tls.key", { cert: pair.cert, key: "" }],
    ["tls.key must be a private key in PEM", { ...pair, key: "hunter2" }],
    ["tls.key must be an RSA or ECDSA key", { ...pair, key: edwards }],
    ["tls.crt must be a certificate in PEM", { ...pair, cert: "hunter2" }],
    ["tls.crt holds a private key", { ...pair, cert: pair.cert + pair.key }],
    ["tls.key is not the key of tls.crt", { ...pair, key: other.key }],
    ["must be the certificate of an authority", leaf],
    ["tls.crt expired on", other],
  ])("is refused, and left alone, if %s", async (message, faulty) => {
    const { ensure, supply, secrets } = scene();
    const supplied = await supply("demo-ca", tls(faulty));
    await expect(ensure()).rejects.toThrow(message);
    expect(secrets.get("demo-ca")).toBe(supplied);
  });
});

describe("the kubeconfig", () => {
  it("is renewed halfway through its year, and when the endpoint moves", async () => {
    const { ensure, kubeconfig, clock, cluster } = scene();
    await ensure();
    const first = kubeconfig().tls.cert;

    clock.advance(182 * DAY);
    await ensure(true);
    expect(kubeconfig().tls.cert).toBe(first);

    clock.advance(DAY);
    await ensure(true);
    const { validTo } = new X509Certificate(kubeconfig().tls.cert!);
    expect(Date.parse(validTo) - clock.now()).toBe(365 * DAY);

    cluster["spec"].controlPlaneEndpoint.host = "fd00::1";
    await ensure(true);
    expect(kubeconfig().server.host).toBe("[fd00::1]:6443");
  });

  it("that is supplied is checked, and never replaced", async () => {
    const { ensure, supply, valueOf } = scene();
    await supply("demo-kubeconfig", { value: "nonsense" });
    await expect(ensure()).rejects.toThrow(/demo-kubeconfig cannot be used/);
    expect(valueOf("demo-kubeconfig", "value")).toBe("nonsense");
  });
});
