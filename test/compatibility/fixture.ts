import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliDecompressSync } from "node:zlib";
import type { ApiClient } from "../support/api-client.ts";
import { azureCluster } from "../support/manifests.ts";

export const RELEASE_1 = "test/fixtures/release-1";

/** What a recording holds. Each is compressed with Brotli. */
export const FILES = {
  stack: "data/state/stack.json",
  tables: "data/state/tables/tables.json",
  bus: "data/state/bus.jsonl",
  azure: "data/state/arm.json",
  export: "export.jsonl",
  /** The time, the stand-ins' addresses, the workload cluster, and each object as it was served. */
  recording: "recording.json",
};

export const PASSPHRASE = "a made-up passphrase, for fixtures only";
/** Of the Rollout. */
export const REPLICAS = 5;

/** What a command that is still in its queue applies. */
export const COMMANDED = {
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "commanded", namespace: "default" },
  data: { sent: "before the upgrade" },
};

export function network(name: string) {
  const identityRef = { kind: "AzureClusterIdentity", name: "ops" };
  return azureCluster(name, { location: "northeurope", identityRef });
}

export function readFixture(fixture: string, file: keyof typeof FILES) {
  return brotliDecompressSync(readFileSync(join(fixture, `${FILES[file]}.br`))).toString();
}

/** Writes one of a fixture's files to its place in `folder`, and returns its path. */
export function unpack(fixture: string, file: keyof typeof FILES, folder: string) {
  const path = join(folder, FILES[file]);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, readFixture(fixture, file));
  return path;
}

/** Found as kubectl would, in each group's preferred version. */
export async function everyObject(api: ApiClient) {
  const get = async (path: string) => {
    const { status, body } = await api.request("GET", path);
    if (status !== 200) throw new Error(`GET ${path}: ${status} ${body.message}`);
    return body;
  };
  const { groups } = await get("/apis");
  const roots = groups.map(({ preferredVersion }) => `/apis/${preferredVersion.groupVersion}`);
  const NOT_STORED = ["Event", "Namespace", "CustomResourceDefinition"];
  const objects = [];
  for (const root of ["/api/v1", ...roots]) {
    for (const { name, verbs, kind } of (await get(root)).resources) {
      if (!verbs.includes("list") || NOT_STORED.includes(kind)) continue;
      objects.push(...(await get(`${root}/${name}`)).items);
    }
  }
  return objects;
}
