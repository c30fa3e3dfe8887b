import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { parse } from "yaml";
import { SIMULATOR_EXTENSION } from "../../infra/local/endpoints.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import { CliError, codeOf, failWith, messageOf } from "../errors.ts";
import { decode } from "../manifests/decode.ts";
import { listAt, textAt } from "../render/fields.ts";
import { checkedToken, Credential, readTokenFile } from "./credential.ts";
import { execPlugin } from "./exec-plugin.ts";

export const DEFAULT_DATA_DIR = ".slipway";
export const DEFAULT_KUBECONFIG = join(DEFAULT_DATA_DIR, "kubeconfig");

export interface Connection {
  server: string;
  token: string | Credential;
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
  const config = parseQuietly(await readBytes(path));
  const context = named(config, "context", textAt(config, "current-context"));
  const cluster = named(config, "cluster", textAt(context, "cluster"));
  const user = named(config, "user", textAt(context, "user"));
  const server = textAt(cluster, "server");
  if (!server) {
    throw new CliError(`${path} is not a kubeconfig whose current context names a server`);
  }
  if (!server.startsWith("https://") || !URL.canParse(server)) {
    throw new CliError(`${path}: the server must be an https:// URL, to protect the token`);
  }
  const ca = await authorityOf(cluster, path);
  const addressMap =
    textAt(named(cluster, "extension", SIMULATOR_EXTENSION), "addressMap") || undefined;
  return { server, token: tokenOf(user, { server, ca }, path), ca, addressMap };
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

async function authorityOf(cluster: unknown, path: string): Promise<string | undefined> {
  const data = textAt(cluster, "certificate-authority-data");
  if (data) return Buffer.from(data, "base64").toString();
  const file = textAt(cluster, "certificate-authority");
  if (!file) return undefined;
  return readFile(resolve(dirname(path), file), "utf8").catch(
    failWith(`${path}: cannot read its certificate-authority`),
  );
}
