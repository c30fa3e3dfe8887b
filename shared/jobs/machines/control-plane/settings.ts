import { createHash } from "node:crypto";
import { isJsonObject, type JsonObject } from "../../../model/json/merge-patch.ts";
import type { Settings } from "./decide/facts.ts";

/** On each Machine: the digests of the settings that it was made with, as `CLUSTER/MACHINE`. */
export const MADE_WITH = "controlplane.slipway.dev/made-with";

/** These have no effect on a machine that has booted, and are spelt differently in each version. */
const IGNORED = new Set([
  "apiVersion",
  "kind",
  "kubernetesVersion",
  "timeout",
  "timeoutForControlPlane",
  "timeouts",
  "ttl",
  "ttlSeconds",
  "useExperimentalRetryJoin",
]);

/**
 * The same settings give the same digests in both API versions. Machines store the digests, so a
 * change to how they are made would mark every Machine as outdated.
 */
export function settingsOf(version: string, kubeadm: JsonObject, template: string): Settings {
  const { clusterConfiguration, ...rest } = kubeadm;
  return { version, cluster: digest(clusterConfiguration), machine: digest({ ...rest, template }) };
}

export function formatDigests({ cluster, machine }: Settings): string {
  return `${cluster}/${machine}`;
}

function digest(value: unknown): string {
  const text = JSON.stringify(canonical(value) ?? {});
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** With sorted keys, nothing empty, and flags as v1beta2 lists them. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(canonical) : undefined;
  if (!isJsonObject(value)) return value;
  const fields = Object.keys(value)
    .filter((key) => !IGNORED.has(key))
    .toSorted()
    .map((key) => [key, canonical(/extraArgs$/i.test(key) ? flagsIn(value[key]) : value[key])])
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}

function flagsIn(flags: unknown): string[] {
  const pairs = Array.isArray(flags)
    ? flags.filter(isJsonObject).map(({ name, value }) => [name, value])
    : Object.entries(isJsonObject(flags) ? flags : {});
  return pairs.map((pair) => JSON.stringify(pair)).toSorted();
}
