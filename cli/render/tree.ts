import type { Machine } from "../../shared/jobs/machines/machine/model.ts";
import { remediationOf } from "../../shared/jobs/machines/machine/remediation.ts";
import { hasManagedReplicas } from "../../shared/model/cluster-api/machine-pool.ts";
import { conditionsOf, type Condition } from "../../shared/model/condition.ts";
import { groupBy } from "../../shared/model/group-by.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { asksForPause } from "../../shared/model/pause.ts";
import type { Branch, ClusterTree } from "../cluster/tree.ts";
import { textAt } from "./fields.ts";
import { isTroubled, nodeStatusOf, nodeVersionOf, outdatedBy, placeOf } from "./machine-facts.ts";
import { poolShare, poolVersion } from "./pools.ts";
import { age, titledTable } from "./text.ts";

/** In a cluster with more Machines than this, those that are alike share a row. */
const MOST_UNGROUPED = 10;

const COLUMNS = ["ready", "version", "upToDate", "reason", "since", "age", "message"] as const;
const TITLES = ["NAME", "READY", "VERSION", "UP-TO-DATE", "REASON", "SINCE", "AGE", "MESSAGE"];

interface Row extends Partial<Record<(typeof COLUMNS)[number], string | undefined>> {
  name: string;
  /** The message of its condition, without what the row adds to that. */
  said?: string | undefined;
  isNode?: true;
  children?: Row[];
}

export interface TreeView {
  now: number;
  /** Gives every Machine its own row. */
  allMachines?: boolean | undefined;
}

export function renderTree(tree: ClusterTree, { now, allMachines }: TreeView): string[] {
  const count = [tree, ...tree.owners].reduce((sum, { machines }) => sum + machines.length, 0);
  const groups = (machines: Machine[]): Machine[][] =>
    allMachines || count <= MOST_UNGROUPED ? machines.map((one) => [one]) : alike(machines);
  const leaves = ({ healthChecks, machines }: Branch): Row[] => [
    ...healthChecks.map((check) => healthCheckRow(check, now)),
    ...groups(machines).map((group) => machineRow(group, now)),
  ];
  const root: Row = {
    ...objectRow(tree.object, now),
    version: textAt(tree.object, "spec.topology.version"),
    children: [
      ...(tree.infrastructure ? [objectRow(tree.infrastructure, now)] : []),
      ...tree.owners.map((owner) => ({ ...ownerRow(owner, now), children: leaves(owner) })),
      ...leaves(tree),
      ...(tree.aks ? aksRows(tree.aks, now) : []),
    ],
  };
  const isPaused = asksForPause(tree.object);
  const lines = titledTable(TITLES, cellsOf(isPaused ? underPause(root) : root, "", ""));
  const isGrouped = [tree, ...tree.owners].some(
    ({ machines }) => groups(machines).length < machines.length,
  );
  return isGrouped
    ? [...lines, "Machines that are alike share a row; --all-machines lists each."]
    : lines;
}

/** A Cluster's pause stops the work on all of its objects, though few of them report it. */
function underPause(row: Row): Row {
  if (row.isNode) return row;
  const isSaid = row.reason?.split(",").includes("Paused");
  const reason = isSaid ? row.reason : ["Paused", row.reason].filter(Boolean).join(",");
  return { ...row, reason, children: (row.children ?? []).map(underPause) };
}

/** A Machine in trouble, or on its way out, is like no other. */
function alike(machines: Machine[]): Machine[][] {
  const shapeOf = (machine: Machine): string => {
    if (isTroubled(machine) || machine.isDeleting) return machine.name;
    const { ready, version } = machine;
    const isPaused = asksForPause(machine.object);
    const node = [nodeStatusOf(machine), nodeVersionOf(machine)];
    return JSON.stringify([
      ready?.status,
      ready?.reason,
      version,
      outdatedBy(machine),
      node,
      isPaused,
    ]);
  };
  return [...groupBy(machines, shapeOf).values()];
}

function cellsOf(row: Row, branch: string, trunk: string): string[][] {
  const { children = [] } = row;
  // A message is passed up to every owner, and is shown only where it began. A copy may be older.
  const isQuoted = descendantsOf(row).some(
    ({ said, reason }) => said && (reason === row.reason || row.message?.includes(said)),
  );
  const shown = isQuoted ? { ...row, message: "" } : row;
  return [
    [branch + row.name, ...COLUMNS.map((column) => shown[column] ?? "")],
    ...children.flatMap((child, index) =>
      index < children.length - 1
        ? cellsOf(child, `${trunk}├─`, `${trunk}│ `)
        : cellsOf(child, `${trunk}└─`, `${trunk}  `),
    ),
  ];
}

function descendantsOf({ children = [] }: Row): Row[] {
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function objectRow(object: StoredObject, now: number, condition = conditionOf(object)): Row {
  const { name, creationTimestamp, deletionTimestamp } = object.metadata;
  const open = condition?.status === "True" ? undefined : condition;
  const isPaused = conditionOf(object, "Paused")?.status === "True" || asksForPause(object);
  const cause = open?.reason ?? (deletionTimestamp && "Deleting");
  const reasons = new Set([isPaused && "Paused", cause].filter(Boolean));
  return {
    name: `${object.kind}/${name}`,
    ready: condition?.status ?? "Unknown",
    reason: [...reasons].join(",") || undefined,
    since: age(condition?.lastTransitionTime ?? "", now),
    age: age(creationTimestamp, now),
    message: open?.message,
    said: open?.message,
  };
}

function ownerRow({ object, machines }: Branch, now: number): Row {
  const wanted = textAt(object, "spec.replicas") || "1";
  const staying = machines.filter(({ isDeleting }) => !isDeleting);
  return {
    ...objectRow(object, now),
    ready: `${staying.filter(({ ready }) => ready?.status === "True").length}/${wanted}`,
    version: textAt(object, "spec.version") || textAt(object, "spec.template.spec.version"),
    upToDate: `${staying.filter((machine) => !outdatedBy(machine)).length}/${wanted}`,
  };
}

function aksRows({ controlPlane, pools }: NonNullable<ClusterTree["aks"]>, now: number): Row[] {
  const poolRows = pools.map(({ machinePool, infrastructure }): Row => {
    const own = objectRow(machinePool, now);
    const scaling = hasManagedReplicas(machinePool) ? "an autoscaler sets its size" : undefined;
    const unlisted = conditionOf(machinePool, "ReplicasReady")?.status === "Unknown";
    return {
      ...own,
      ready: poolShare(machinePool, "readyReplicas"),
      version: poolVersion(machinePool),
      upToDate: poolShare(machinePool, "upToDateReplicas"),
      message: own.message ?? (unlisted ? "its Nodes cannot be listed" : scaling),
      children: infrastructure ? [objectRow(infrastructure, now)] : [],
    };
  });
  if (!controlPlane) return poolRows;
  const version = textAt(controlPlane, "status.version") || textAt(controlPlane, "spec.version");
  return [{ ...objectRow(controlPlane, now), version }, ...poolRows];
}

function healthCheckRow(check: StoredObject, now: number): Row {
  const condition = conditionsOf(check).find(
    ({ status, type }) => status === "False" && type !== "Paused",
  );
  const [healthy, expected] = ["currentHealthy", "expectedMachines"].map((field) =>
    textAt(check, `status.${field}`),
  );
  return {
    ...objectRow(check, now, condition ?? conditionOf(check, "RemediationAllowed")),
    ready: expected ? `${healthy || 0}/${expected}` : "Unknown",
  };
}

/** One Machine and its Node, or several that are alike, with the times of the oldest. */
function machineRow(group: Machine[], now: number): Row {
  const [machine, other] = group as [Machine, ...Machine[]];
  const own = objectRow(machine.object, now);
  const mark = machine.isDeleting ? undefined : remediationOf(machine.object);
  const outdated = outdatedBy(machine);
  const names = `${machine.name}, ${other?.name}${group.length > 2 ? ", …" : ""}`;
  const notes = [mark && `to be replaced: ${mark.message}`, other ? names : own.message];
  const node: Row = {
    name: other ? `${group.length} Nodes` : `Node/${machine.nodeName}`,
    isNode: true,
    ready: nodeStatusOf(machine),
    version: nodeVersionOf(machine),
    message: other ? undefined : placeOf(machine),
  };
  return {
    ...own,
    ...(other && { name: `${group.length} Machines` }),
    version: machine.version,
    upToDate: outdated ? "False" : "True",
    reason: own.reason ?? mark?.reason,
    message: [...notes, outdated && `outdated: ${outdated}`].filter(Boolean).join("; "),
    children: machine.nodeName ? [node] : [],
  };
}

function conditionOf(object: StoredObject, wanted = "Ready"): Condition | undefined {
  return conditionsOf(object).find(({ type }) => type === wanted);
}
