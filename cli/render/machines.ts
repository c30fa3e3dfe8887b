import { readMachine, type Machine } from "../../shared/jobs/machines/machine/model.ts";
import { lacksOnlyAddons } from "../../shared/jobs/machines/machine/reasons.ts";
import { conditionsOf } from "../../shared/model/condition.ts";
import { valueAt } from "../../shared/model/json/json-values.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { causeOf } from "./conditions.ts";
import { listAt, textAt } from "./fields.ts";
import type { Line } from "./progress-line.ts";
import { printable, titledTable } from "./text.ts";

/** Beyond this many, Machines are only counted. */
const MOST_FOLLOWED = 10;
const MOST_LISTED = 30;

/** A Machine's way, in order. */
const STAGES = ["waiting", "creating", "joining", "joined", "ready", "deleting", "failed"] as const;
type Stage = (typeof STAGES)[number];

const DETAILS: Record<Stage, string> = {
  waiting: "Waiting",
  creating: "Creating its VM",
  joining: "Joining the cluster",
  joined: "Joined",
  ready: "Ready",
  deleting: "Deleting",
  failed: "Failed",
};

export type Role = "controlPlane" | "workers";

/** Such as `3 of 5 joined, 2 ready (2 creating)`. */
export function describeRole(cluster: StoredObject, objects: StoredObject[], role: Role): string {
  const machines = objects
    .map(readMachine)
    .filter(({ isControlPlane }) => isControlPlane === (role === "controlPlane"));
  const wanted = Number(textAt(cluster, `status.${role}.desiredReplicas`));
  const count = (stage: Stage): number => machines.filter((one) => stageOf(one) === stage).length;
  const ready = count("ready");
  const head = `${count("joined") + ready} of ${wanted} joined${ready > 0 ? `, ${ready} ready` : ""}`;
  if (objects.length <= MOST_FOLLOWED) return head;
  const others = STAGES.filter((stage) => !["joined", "ready"].includes(stage) && count(stage) > 0);
  const tally = others.map((stage) => `${count(stage)} ${stage}`).join(", ");
  return tally ? `${head} (${tally})` : head;
}

/** A line for each Machine of a small cluster. */
export function machineLines(objects: StoredObject[]): Line[] {
  if (objects.length > MOST_FOLLOWED) return [];
  return objects.map(readMachine).map((machine): Line => {
    const name = printable(`Machine ${machine.name}`);
    const { ready } = machine;
    if (ready?.severity === "Error" || ready?.severity === "Warning") {
      // The line of its role has the whole message.
      return {
        name,
        state: ready.severity === "Error" ? "error" : "warning",
        detail: printable(ready.reason),
      };
    }
    const stage = stageOf(machine);
    const isDone = stage === "ready" || lacksOnlyAddons(ready?.reason);
    const state = isDone ? "done" : stage === "waiting" ? "queued" : "active";
    return { name, state, detail: DETAILS[stage] };
  });
}

function stageOf({ isDeleting, ready, nodeName, dataSecretName, object }: Machine): Stage {
  if (isDeleting) return "deleting";
  if (ready?.severity === "Error") return "failed";
  if (ready?.status === "True") return "ready";
  if (nodeName) return "joined";
  if (valueAt(object, "status.infrastructureReady") === true) return "joining";
  return dataSecretName ? "creating" : "waiting";
}

/** The Nodes, as their Machines last saw them. In a large cluster, those that are not Ready come first. */
export function nodeTable(objects: StoredObject[]): string[] {
  const machines = objects.map(readMachine).filter(({ nodeName }) => nodeName);
  const titles = ["NODE", "STATUS", "ROLE", "VERSION", "ZONE", "ADDRESS"];
  return abridged(titles, machines, (machine) => [
    machine.nodeName ?? "",
    isNodeReady(machine) ? "Ready" : "NotReady",
    roleOf(machine),
    textAt(machine.object, "status.nodeInfo.kubeletVersion") || (machine.version ?? ""),
    zoneOf(machine),
    addressOf(machine),
  ]);
}

export function machineTable(objects: StoredObject[]): string[] {
  const titles = ["NAME", "ROLE", "PHASE", "ZONE", "ADDRESS", "READY"];
  return abridged(titles, objects.map(readMachine), (machine) => [
    machine.name,
    roleOf(machine),
    textAt(machine.object, "status.phase"),
    zoneOf(machine),
    addressOf(machine),
    machine.ready && machine.ready.status !== "True"
      ? causeOf(machine.ready)
      : (machine.ready?.status ?? ""),
  ]);
}

function abridged(
  titles: string[],
  machines: Machine[],
  rowOf: (machine: Machine) => string[],
): string[] {
  const more = machines.length - MOST_LISTED;
  const rank = ({ isControlPlane, ready }: Machine): number =>
    isControlPlane ? 0 : more > 0 && ready?.status !== "True" ? 1 : 2;
  const shown = machines.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_LISTED);
  const rest = more > 0 ? [`and ${more} more, which "slipway get machines" lists`] : [];
  return [...titledTable(titles, shown.map(rowOf)), ...rest];
}

function isNodeReady({ object }: Machine): boolean {
  return conditionsOf(object).some(({ type, status }) => type === "NodeReady" && status === "True");
}

function roleOf({ isControlPlane }: Machine): string {
  return isControlPlane ? "control-plane" : "worker";
}

function zoneOf({ object, failureDomain }: Machine): string {
  return textAt(object, "status.failureDomain") || (failureDomain ?? "-");
}

function addressOf({ object }: Machine): string {
  const addresses = listAt(object, "status.addresses");
  return textAt(
    addresses.find((each) => textAt(each, "type") === "InternalIP"),
    "address",
  );
}
