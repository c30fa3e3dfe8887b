import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parse } from "yaml";
import { SIMULATOR_EXTENSION } from "../../infra/local/endpoints.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { CliError, codeOf, failWith, messageOf } from "../errors.ts";
import { decode } from "../manifests/decode.ts";
import { listAt, textAt } from "../render/fields.ts";
import { checkedToken, Credential, readTokenFile, type ClientCertificate } from "./credential.ts";
import { execPlugin } from "./exec-plugin.ts";

export const DEFAULT_DATA_DIR = ".slipway";
export const DEFAULT_KUBECONFIG = join(DEFAULT_DATA_DIR, "kubeconfig");

/** To ignore one would send credentials another way, or as someone else, than the file says. */
const UNSUPPORTED = ["insecure-skip-tls-verify", "proxy-url", "auth-provider", "username", "as"];

export interface Connection {
  server: string;
  /** Empty if a certificate says who the client is. */
  token: string | Credential;
  certificate?: ClientCertificate | undefined;
  /** The name that the server's certificate must have, if not the URL's. */
  servername?: string | undefined;
  /** The server is a Kubernetes cluster's and not Slipway's, so a failure calls for other advice. */
  isKubernetes?: boolean;
  /** PEM. Without it, the system's authorities are trusted. */
  ca?: string | undefined;
  /** Only a local stack on the simulator has one. It says where simulated clusters are reached. */
  addressMap?: string | undefined;
}

/** Never ~/.kube/config or KUBECONFIG: the same manifests mean something to a real cluster. */
export function kubeconfigPath(flag: string | undefined): string {
  return flag ?? (process.env["SLIPWAY_KUBECONFIG"] || DEFAULT_KUBECONFIG);
}

export async function readKubeconfig(path: string): Promise<Connection> {
  const { cluster, user } = selectContext(await readBytes(path), path);
  const server = serverOf(cluster, path);
  const ca = await pemOf(cluster, "certificate-authority", path);
  const addressMap =
    textAt(named(cluster, "extension", SIMULATOR_EXTENSION), "addressMap") || undefined;
  return { server, token: tokenOf(user, { server, ca }, path), ca, addressMap };
}

/** A Kubernetes cluster's own kubeconfig, whose user may also have a client certificate. */
export async function readClusterKubeconfig(path: string, context?: string): Promise<Connection> {
  const bytes = await readFile(path).catch(failWith(`cannot read ${path}`));
  const { cluster, user } = selectContext(bytes, path, context);
  const server = serverOf(cluster, path);
  const unsupported = UNSUPPORTED.find((field) => valueAt(cluster, field) || valueAt(user, field));
  if (unsupported) {
    throw new CliError(`${path}: ${unsupported} is not supported; use a kubeconfig without it`);
  }
  const ca = await pemOf(cluster, "certificate-authority", path);
  const cert = await pemOf(user, "client-certificate", path);
  const key = await pemOf(user, "client-key", path);
  if (Boolean(cert) !== Boolean(key)) {
    throw new CliError(`${path}: a client-certificate and a client-key go together`);
  }
  const certificate = cert && key ? { cert, key } : undefined;
  const hasToken = ["token", "tokenFile", "exec"].some((field) => valueAt(user, field));
  const token = certificate && !hasToken ? "" : tokenOf(user, { server, ca }, path);
  const servername = textAt(cluster, "tls-server-name") || undefined;
  return { server, token, certificate, ca, servername, isKubernetes: true };
}

function selectContext(
  bytes: Buffer,
  path: string,
  name?: string,
): { cluster: unknown; user: unknown } {
  const config = parseQuietly(bytes);
  const context = named(config, "context", name ?? textAt(config, "current-context"));
  if (name && !context) {
    const known = listAt(config, "contexts").map((entry) => textAt(entry, "name"));
    throw new CliError(`${path} has no context "${name}"; it has ${known.join(", ") || "none"}`);
  }
  return {
    cluster: named(config, "cluster", textAt(context, "cluster")),
    user: named(config, "user", textAt(context, "user")),
  };
}

function serverOf(cluster: unknown, path: string): string {
  const server = textAt(cluster, "server");
  if (!server) {
    throw new CliError(`${path} is not a kubeconfig whose current context names a server`);
  }
  if (!server.startsWith("https://") || !URL.canParse(server)) {
    throw new CliError(`${path}: the server must be an https:// URL, to protect the token`);
  }
  return server;
}

function tokenOf(
  user: unknown,
  { server, ca }: Omit<Connection, "token">,
  path: string,
): Connection["token"] {
  const token = textAt(user, "token");
  if (token.trim()) return checkedToken(token, path);

  const file = textAt(user, "tokenFile");
  const exec = valueAt(user, "exec");
  if (!file && !exec) {
    throw new CliError(`${path}: the current context's user has no token, tokenFile or exec`);
  }
  // It may have come with a cloned repository, and nobody has chosen to trust it.
  if (path === DEFAULT_KUBECONFIG) {
    throw new CliError(
      `${path} is found by default, so it may not run a program or send a file's contents. ` +
        `If you trust it, pass --kubeconfig ./${path}`,
    );
  }
  if (file) return new Credential(() => readTokenFile(resolve(dirname(path), file), path));
  const authority = ca && Buffer.from(ca).toString("base64");
  return new Credential(
    execPlugin(exec, { server, "certificate-authority-data": authority }, path),
  );
}

async function readBytes(path: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw new CliError(`cannot read ${path}: ${messageOf(error)}`);
    throw new CliError(
      `there is no kubeconfig at ${path}. Start Slipway here with "slipway serve", ` +
        "or name its kubeconfig with --kubeconfig or SLIPWAY_KUBECONFIG.",
    );
  }
}

/** A syntax error would quote the file, token and all. */
function parseQuietly(bytes: Buffer): unknown {
  const decoded = decode(bytes);
  try {
    return "text" in decoded ? parse(decoded.text, { logLevel: "error" }) : undefined;
  } catch {
    return undefined;
  }
}

function named(config: unknown, section: string, name: string): unknown {
  const item = listAt(config, `${section}s`).find((entry) => textAt(entry, "name") === name);
  return valueAt(item, section);
}

/** A kubeconfig holds PEM in base64 under FIELD-data, or names a file under FIELD. */
async function pemOf(section: unknown, field: string, path: string): Promise<string | undefined> {
  const data = textAt(section, `${field}-data`);
  if (data) return Buffer.from(data, "base64").toString();
  const file = textAt(section, field);
  if (!file) return undefined;
  return readFile(resolve(dirname(path), file), "utf8").catch(
    failWith(`${path}: cannot read its ${field}`),
  );
}
