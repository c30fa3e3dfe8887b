import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Endpoints } from "../../infra/local/endpoints.ts";
import { LOOPBACK } from "../../infra/local/loopback.ts";
import { parseObject } from "../../shared/model/json/parse-object.ts";
import { kubeconfigPath, readKubeconfig } from "../client/kubeconfig.ts";
import { httpsTransport, type Transport } from "../client/transport.ts";

/** Reaches a local stack's simulator. Undefined if Azure is real, or the address is not on loopback. */
export function simulatorAt({ arm, armToken, ca }: Partial<Endpoints>): Transport | undefined {
  if (typeof arm !== "string" || typeof armToken !== "string") return undefined;
  if (!URL.canParse(arm) || typeof ca !== "string") return undefined;
  const { protocol, hostname, origin } = new URL(arm);
  if (protocol !== "https:" || hostname !== LOOPBACK) return undefined;
  return httpsTransport({ server: origin, token: armToken, ca });
}

/** The simulator behind a kubeconfig's server, from the endpoints that `serve` wrote beside that file. */
export async function simulatorBehind(flag: string | undefined): Promise<Transport | undefined> {
  const path = kubeconfigPath(flag);
  const { server } = await readKubeconfig(path);
  const text = await readFile(join(dirname(path), "endpoints.json"), "utf8").catch(() => "");
  const endpoints = parseObject(text);
  return endpoints?.["api"] === server ? simulatorAt(endpoints) : undefined;
}
