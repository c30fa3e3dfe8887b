import { generateKeyPairSync, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { Agent, request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { parse } from "yaml";
import { createCertificates } from "../../infra/local/certificates.ts";
import type { Manifest } from "../../shared/model/object.ts";
import { kubeconfigFor } from "./kubeconfig.ts";
import { freePorts, Program } from "./programs.ts";

const CONTROLLERS = "replicaset,serviceaccount,serviceaccount-token,garbagecollector,namespace";

/** A real kube-apiserver on its own etcd, with no nodes. Its administrator makes the requests. */
export class KubeCluster {
  readonly token = randomUUID();
  server = "";
  ca = "";
  /** Holds the administrator's `kubeconfig`. */
  dataDir = "";
  private readonly programs: Program[] = [];
  /** Stand-ins poll the server, and a handshake for each request would take much of a core. */
  private readonly agent = new Agent({ keepAlive: true, timeout: 30_000 });

  /** With `controllers`, ReplicaSets make Pods. Stop it even if this fails. */
  async start({ controllers = false } = {}) {
    this.dataDir = await mkdtemp(join(tmpdir(), "slipway-kube-"));
    const [port, ...etcdPorts] = await freePorts(3);
    const [client, peer] = etcdPorts.map((each) => `http://127.0.0.1:${each}`);
    this.server = `https://127.0.0.1:${port}`;
    await this.writeCredentials();

    this.run("etcd", {
      "data-dir": "etcd",
      "listen-client-urls": client,
      "advertise-client-urls": client,
      "listen-peer-urls": peer,
      "initial-advertise-peer-urls": peer,
      "initial-cluster": `default=${peer}`,
    });
    const apiServer = this.run("kube-apiserver", {
      "etcd-servers": client,
      "bind-address": "127.0.0.1",
      "advertise-address": "127.0.0.1",
      "secure-port": port,
      "endpoint-reconciler-type": "none",
      // An etcd before 3.4.31 cannot serve it.
      "feature-gates": "WatchList=false",
      "tls-cert-file": "server.crt",
      "tls-private-key-file": "server.key",
      "token-auth-file": "tokens.csv",
      "authorization-mode": "RBAC",
      "service-account-issuer": this.server,
      "service-account-key-file": "accounts.key",
      "service-account-signing-key-file": "accounts.key",
      "service-cluster-ip-range": "10.0.0.0/16",
    });
    await apiServer.until(() => this.request("GET", "/readyz"));
    await apiServer.until(() => this.request("GET", "/api/v1/namespaces/default"));
    if (!controllers) return;
    const manager = this.run("kube-controller-manager", {
      kubeconfig: "kubeconfig",
      "secure-port": 0,
      "leader-elect": false,
      "service-account-private-key-file": "accounts.key",
      "root-ca-file": "ca.crt",
      controllers: CONTROLLERS,
    });
    await manager.until(() =>
      this.request("GET", "/api/v1/namespaces/default/serviceaccounts/default"),
    );
  }

  async stop() {
    this.agent.destroy();
    await Promise.all(this.programs.map((program) => program.stop()));
    if (this.dataDir) await rm(this.dataDir, { recursive: true, force: true, maxRetries: 5 });
  }

  /** A PATCH is a merge patch. Rejects unless it succeeds. */
  async request(method: string, path: string, sent?: unknown) {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: `Bearer ${this.token}`, "content-type": type };
    const body = sent === undefined ? undefined : JSON.stringify(sent);
    const options = { method, headers, ca: this.ca, agent: this.agent };
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      request(this.server + path, options, resolve)
        .on("error", reject)
        .end(body);
    });
    const text = await readText(reply);
    if (reply.statusCode! >= 300) throw new Error(`${method} ${path}: ${reply.statusCode} ${text}`);
    return text.startsWith("{") ? JSON.parse(text) : text;
  }

  /** Upstream's own definition if the reference data has `file`, and else one that takes any field. */
  async defineKind(file: string, { group, version, kind, plural }: Record<string, string>) {
    const upstream = join(process.env.SLIPWAY_REFERENCE_DATA ?? this.dataDir, "crds", file);
    const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
    const served = { served: true, storage: true, subresources: { status: {} } };
    const versions = [{ name: version, ...served, schema: { openAPIV3Schema } }];
    const definition = existsSync(upstream)
      ? parse(await readFile(upstream, "utf8"))
      : {
          metadata: { name: `${plural}.${group}` },
          spec: { group, scope: "Namespaced", names: { kind, plural }, versions },
        };
    await this.request(
      "POST",
      "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
      definition,
    );
    await this.programs[1]!.until(() => this.request("GET", `/apis/${group}/${version}/${plural}`));
  }

  /** Those that name no namespace go in `namespace`. An unknown field is an error. */
  async create(namespace: string, ...objects: Manifest[]) {
    for (const object of objects) {
      const { apiVersion, kind, metadata } = object;
      const root = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
      const path = `${root}/namespaces/${metadata.namespace ?? namespace}/${kind.toLowerCase()}s`;
      await this.request("POST", `${path}?fieldValidation=Strict`, object);
    }
  }

  /** For a ServiceAccount that exists, with only the rights that it has been given. */
  async kubeconfigOf(namespace: string, account: string) {
    return this.kubeconfigWith(await this.tokenOf(namespace, account));
  }

  async tokenOf(namespace: string, account: string): Promise<string> {
    const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
    const { status } = await this.request("POST", path, { spec: { expirationSeconds: 86_400 } });
    return status.token;
  }

  private kubeconfigWith(token: string) {
    const authority = Buffer.from(this.ca).toString("base64");
    return kubeconfigFor(
      { server: this.server, "certificate-authority-data": authority },
      { token },
    );
  }

  private async writeCredentials() {
    const { ca, cert, key } = await createCertificates();
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    this.ca = ca;
    const files = {
      "ca.crt": ca,
      "server.crt": cert,
      "server.key": key,
      "accounts.key": privateKey.export({ type: "pkcs1", format: "pem" }),
      "tokens.csv": `${this.token},admin,1,system:masters\n`,
      kubeconfig: this.kubeconfigWith(this.token),
    };
    for (const [name, text] of Object.entries(files))
      await writeFile(join(this.dataDir, name), text);
  }

  private run(name: string, flags: object) {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const program = new Program(name, args, this.dataDir);
    this.programs.push(program);
    return program;
  }
}
