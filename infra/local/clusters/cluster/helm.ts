import { gunzipSync, gzipSync } from "node:zlib";
import { type KubeObject, textAt } from "../api/object.ts";
import { NAMESPACES, SECRETS } from "../api/resources.ts";
import type { Store } from "../api/store.ts";
import { ensureNamespace } from "./seed.ts";

// Helm, without its chart: nothing is fetched or rendered, and only the release's record is kept.

const RECORD = "helm.sh/release.v1";

/** Returns what Helm would print if it failed. */
export function runHelm(args: string[], store: Store): string | undefined {
  const flag = (name: string): string | undefined =>
    args.find((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
  const [command, name = "", chart = ""] = args.filter((arg) => !arg.startsWith("-"));
  const namespace = flag("namespace") ?? "default";
  const history = records(store, namespace).filter(
    ({ metadata }) => metadata.labels?.["name"] === name,
  );
  const last = history.at(-1);

  if (command === "uninstall") {
    if (!last) return `Error: uninstall: Release not loaded: ${name}: release: not found`;
    if (args.includes("--keep-history")) setStatus(store, last, "uninstalled");
    else for (const record of history) store.remove(SECRETS, record);
    return undefined;
  }
  if (command !== "upgrade" && command !== "install")
    return `Error: unknown command "${command}" for "helm"`;
  if (statusOf(last).startsWith("pending-")) {
    return "Error: UPGRADE FAILED: another operation (install/upgrade/rollback) is in progress";
  }
  if (args.includes("--create-namespace")) ensureNamespace(store, namespace);
  if (!store.get(NAMESPACES, namespace))
    return `Error: create: failed to create: namespaces "${namespace}" not found`;

  for (const record of history.filter((each) => statusOf(each) === "deployed"))
    setStatus(store, record, "superseded");
  const version = (last ? revisionOf(last) : 0) + 1;
  const asked = (flag("labels") ?? "")
    .split(",")
    .filter(Boolean)
    .map((label) => label.split("="));
  const own = { owner: "helm", name, version: String(version), status: "deployed" };
  const metadata = { name: chart.split("/").at(-1), version: flag("version") };
  const release = { name, namespace, version, info: { status: "deployed" }, chart: { metadata } };
  store.put(SECRETS, {
    metadata: {
      name: `sh.helm.release.v1.${name}.v${version}`,
      namespace,
      labels: { ...(Object.fromEntries(asked) as Record<string, string>), ...own },
    },
    type: RECORD,
    data: { release: btoa(gzipSync(JSON.stringify(release)).toString("base64")) },
  });
  return undefined;
}

export function deployedCharts(store: Store): { chart: string; release: string }[] {
  return records(store)
    .filter((record) => statusOf(record) === "deployed")
    .map((record) => ({
      chart: chartOf(record),
      release: `${record.metadata.namespace}/${record.metadata.labels?.["name"]}`,
    }));
}

function chartOf(record: KubeObject): string {
  try {
    const zipped = Buffer.from(atob(textAt(record, "data.release")), "base64");
    return textAt(JSON.parse(gunzipSync(zipped).toString()), "chart.metadata.name");
  } catch {
    // A client wrote this record, and named no chart.
    return "";
  }
}

function records(store: Store, namespace?: string): KubeObject[] {
  const found = store.list(SECRETS, namespace).filter((secret) => secret["type"] === RECORD);
  return found.sort((a, b) => revisionOf(a) - revisionOf(b));
}

function revisionOf(record: KubeObject): number {
  return Number(textAt(record, "metadata.labels.version"));
}

function statusOf(record: KubeObject | undefined): string {
  return textAt(record, "metadata.labels.status");
}

function setStatus(store: Store, record: KubeObject, status: string): void {
  const labels = { ...record.metadata.labels, status };
  store.put(SECRETS, { ...record, metadata: { ...record.metadata, labels } });
}
