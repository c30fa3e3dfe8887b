import { textAt } from "../api/object.ts";
import { isAuthority, isKeyPair, type KeyPair } from "../pki.ts";
import { BootFailure } from "./boot-failure.ts";

export type Pki = Record<"ca" | "etcd/ca" | "front-proxy-ca" | "sa", KeyPair>;

const PKI = "/etc/kubernetes/pki";
const AZURE_JSON = "/etc/kubernetes/azure.json";

/** kubeadm would make what is missing, and so a cluster that nobody else could reach or join. */
export function readPki(files: Map<string, string>): Pki {
  const read = (name: string): string => {
    const content = files.get(`${PKI}/${name}`);
    if (!content) throw new BootFailure("InvalidPki", `${PKI}/${name} is missing`);
    return content;
  };
  const pair = (name: string, extension = "crt"): KeyPair => {
    const [cert, key] = [read(`${name}.${extension}`), read(`${name}.key`)];
    if (!isKeyPair({ cert, key })) {
      throw new BootFailure(
        "InvalidPki",
        `${PKI}/${name}.key is not the key of ${name}.${extension}`,
      );
    }
    if (extension === "crt" && !isAuthority(cert)) {
      throw new BootFailure("InvalidPki", `${PKI}/${name}.crt is not an authority's certificate`);
    }
    return { cert, key };
  };
  return {
    ca: pair("ca"),
    "etcd/ca": pair("etcd/ca"),
    "front-proxy-ca": pair("front-proxy-ca"),
    sa: pair("sa", "pub"),
  };
}

/** The id of the resource group in which the cloud provider will look for this VM. */
export function readAzureJson(files: Map<string, string>): string | undefined {
  try {
    const config: unknown = JSON.parse(files.get(AZURE_JSON) ?? "");
    return `/subscriptions/${textAt(config, "subscriptionId")}/resourceGroups/${textAt(config, "resourceGroup")}`;
  } catch {
    return undefined;
  }
}
