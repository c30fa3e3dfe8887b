import type { StoredMetadata, StoredObject } from "../../model/object.ts";
import type { FleetKind, Target } from "./kinds.ts";
import { summarizeCluster, rolloutState, summarize, STATES, type Summary } from "./state.ts";

export interface Row extends Target, Summary {
  region: string;
  labels: string[];
  created: string;
  /** A Cluster's AzureCluster, which has the region. */
  network?: string | undefined;
}

export interface Table {
  columnDefinitions: { name: string }[];
  rows: { cells: (string | number | boolean | null)[]; object: { metadata: StoredMetadata } }[];
}

export const NO_FILTERS = { text: "", namespace: "", kind: "", region: "", state: "" };
export type Filters = typeof NO_FILTERS;

export function tableRows(kind: FleetKind, { columnDefinitions, rows }: Table): Row[] {
  const columns = columnDefinitions.map(({ name }) => name);
  return rows.map(({ cells, object: { metadata } }) => {
    const cell = (name: string): string => String(cells[columns.indexOf(name)] ?? "");
    const isDeleting = metadata.deletionTimestamp !== undefined;
    const message = cell("Message");
    const summary =
      kind === "Rollout"
        ? { state: rolloutState(cell("Phase"), isDeleting), reason: position(cell), message }
        : summarize({ status: cell("Ready"), reason: cell("Reason"), message }, isDeleting);
    return { ...identity(kind, metadata), ...summary, region: cell("Location") || cell("Region") };
  });
}

function position(cell: (name: string) => string): string {
  if (!cell("Revision")) return "";
  const revision = `revision ${cell("Revision")}`;
  if (cell("Phase") === "Healthy" || cell("Phase") === "Degraded") return revision;
  const weight = cell("Weight") && `, canary ${cell("Weight")}%`;
  return `${revision}, step ${cell("Step")}${weight}`;
}

/** From the whole object, since a Cluster's Table does not say whether it is ready. */
export function clusterRow(cluster: StoredObject): Row {
  const network = networkOf(cluster)?.name;
  const summary = summarizeCluster(cluster);
  return { ...identity("Cluster", cluster.metadata), ...summary, region: "", network };
}

export function networkOf({ kind, metadata, spec }: StoredObject): Target | undefined {
  const { infrastructureRef: target } = spec as { infrastructureRef?: Partial<Target> };
  if (kind !== "Cluster" || target?.kind !== "AzureCluster" || !target.name) return undefined;
  return { kind: target.kind, namespace: metadata.namespace ?? "", name: target.name };
}

function identity(
  kind: FleetKind,
  { name, namespace = "", labels = {}, creationTimestamp: created }: StoredMetadata,
): Target & Pick<Row, "labels" | "created"> {
  const pairs = Object.entries(labels).map(([key, value]) => `${key}=${value}`);
  return { kind, namespace, name, labels: pairs, created };
}

export function rowKey({ kind, namespace, name }: Target): string {
  return `${namespace} ${name} ${kind}`;
}

/** All kinds as one list, the most urgent first. */
export function fleetOf(rows: Row[]): Row[] {
  const regions = new Map(rows.map((row) => [rowKey(row), row.region]));
  const located = rows.map((row) => {
    if (!row.network) return row;
    const key = rowKey({ kind: "AzureCluster", namespace: row.namespace, name: row.network });
    return { ...row, region: regions.get(key) ?? "" };
  });
  const rank = ({ state }: Row): number => STATES.indexOf(state);
  return located.sort((a, b) => rank(a) - rank(b) || (rowKey(a) < rowKey(b) ? -1 : 1));
}

export function matching(rows: Row[], filters: Filters): Row[] {
  const words = filters.text.toLowerCase().split(/\s+/).filter(Boolean);
  const exact = (["namespace", "kind", "region", "state"] as const).filter((key) => filters[key]);
  return rows.filter((row) => {
    if (exact.some((key) => row[key] !== filters[key])) return false;
    const { name, namespace, region, reason, message, labels } = row;
    const text = [name, namespace, region, reason, message, ...labels].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
