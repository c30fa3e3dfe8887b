import { DELETION_POLICY } from "../../../../model/annotations.ts";
import { progress, refusal, warning } from "./facts.ts";
import type { ControlPlaneMachine, Facts, Step, Survey } from "./facts.ts";
import { componentFault, etcdFault, isHealthy, joinFault } from "./health.ts";
import { membersWithoutMachine, nodeOf } from "./health.ts";
import { STARTUP_TIME, stepBeforeInitialization } from "./initialization.ts";
import { WAITING_FOR_INFRASTRUCTURE } from "./initialization.ts";
import { emptiestDomain, machineToRemove } from "./placement.ts";
import { describeMember, LAST_MEMBER, removeMember, stepOfDeletions } from "./removal.ts";
import { refuseForeignControlPlane } from "./takeover.ts";

/** The one thing that a control plane does next. */
export function nextStep(facts: Facts): Step {
  const { machines, replicas, survey } = facts;
  if (facts.isClusterDeleting) return stepWhileClusterGoes(facts);
  if (!facts.isInitialized) return stepBeforeInitialization(facts);
  if (machines.length === 0) {
    return refusal(
      "NoMachinesLeft",
      "the cluster was initialised and has no control plane Machine left, and initialising it again would make another cluster; restore its etcd by hand, or delete the Cluster and apply it again",
    );
  }

  const stray = "failure" in survey ? undefined : stepOfStrayMembers(facts, survey);
  if (stray) return stray;
  const deletion = stepOfDeletions(facts);
  const needsSuccessor =
    deletion?.action === "wait" &&
    deletion.obstacle.reason === LAST_MEMBER &&
    (machines.length < replicas || machines.length > 1);
  if (deletion && !needsSuccessor) return deletion;

  if ("failure" in survey) return warning("ClusterUnreachable", survey.failure);
  if (machines.length > replicas && !deletion) return scaleDown(facts, survey);
  const unwell = preflight(facts, machines, (machine) => joinFault(machine, survey));
  if (unwell) return unwell;
  return machines.length < replicas ? scaleUp(facts) : (deletion ?? { action: "none" });
}

/** Nothing is made, and no member needs to leave a cluster that is going. */
function stepWhileClusterGoes({ machines }: Facts): Step {
  const held = machines.find(({ deletion, hooks }) => deletion && hooks.length > 0);
  if (held) return { action: "release", machine: held.name, hooks: held.hooks };
  return progress("ClusterDeleting", "the Cluster is being deleted", { polls: false });
}

/** A failed join leaves a nameless learner, which blocks every later join. */
function stepOfStrayMembers(facts: Facts, survey: Survey): Step | undefined {
  const { machines, surroundings } = facts;
  const [member] = membersWithoutMachine(machines, survey);
  // The member may be that of a Machine which has yet to get its Node.
  const isJoining = machines.some((machine) => !machine.nodeName && !nodeOf(machine, survey));
  if (!member || isJoining) return undefined;
  if (!surroundings) return { action: "readSurroundings" };
  const refused = refuseForeignControlPlane(surroundings);
  if (refused) return refused;
  const hasNode = survey.nodes.some(({ name, isReporting }) => name === member.name && isReporting);
  if (hasNode || isHealthy(member, survey)) {
    return warning(
      "UnrecordedEtcdMember",
      `etcd has the member ${describeMember(member)}, whose Node is running but belongs to no Machine; shut that machine down, and Slipway removes its member`,
    );
  }
  const removal = removeMember(member, survey);
  // Deleting a dead Machine may be what restores the quorum, so that must not wait for this.
  return removal.action === "wait" ? (stepOfDeletions(facts) ?? removal) : removal;
}

function scaleUp(facts: Facts): Step {
  const { machines, settings, surroundings } = facts;
  const other = machines.find((machine) => machine.settings.version !== settings.version);
  if (other) {
    return refusal(
      "UpgradeNotSupported",
      `spec.version is ${settings.version}, but the cluster runs ${other.settings.version}, and Slipway cannot upgrade it; no Machine joins until spec.version is set back`,
    );
  }
  if (machines.some((machine) => machine.settings.cluster !== settings.cluster)) {
    return refusal(
      "UpgradeNotSupported",
      "spec.kubeadmConfigSpec.clusterConfiguration has changed since the cluster was initialised, and Slipway cannot roll that out; no Machine joins until it is set back",
    );
  }
  if (!facts.failureDomains) return WAITING_FOR_INFRASTRUCTURE;
  if (!surroundings) return { action: "readSurroundings" };
  const failureDomain = emptiestDomain(facts);
  return refuseForeignControlPlane(surroundings) ?? { action: "join", failureDomain };
}

function scaleDown(facts: Facts, survey: Survey): Step {
  const leaving = machineToRemove(facts, survey);
  if (!leaving) {
    return refusal(
      "DeletionProtected",
      `every Machine is annotated ${DELETION_POLICY}: protect or orphan; remove that from those that may go`,
    );
  }
  const staying = facts.machines.filter((machine) => machine !== leaving);
  // A Machine that never joined has nothing to hand over, so the others' health does not matter.
  const hasJoined = leaving.nodeName !== undefined || nodeOf(leaving, survey) !== undefined;
  const faultOf = (machine: ControlPlaneMachine): string | undefined =>
    componentFault(machine, survey) ?? etcdFault(machine, survey);
  const unwell = hasJoined ? preflight(facts, staying, faultOf) : undefined;
  if (unwell) return unwell;
  if (!facts.surroundings) return { action: "readSurroundings" };
  return (
    refuseForeignControlPlane(facts.surroundings) ?? {
      action: "deleteMachine",
      machine: leaving.name,
    }
  );
}

/** Waits unless all these Machines are well. A new Machine's faults are only progress. */
function preflight(
  { now }: Facts,
  machines: ControlPlaneMachine[],
  faultOf: (machine: ControlPlaneMachine) => string | undefined,
): Step | undefined {
  const unwell = machines.filter((machine) => faultOf(machine) !== undefined);
  if (unwell.length === 0) return undefined;
  const faults = [...new Set(unwell.map(faultOf))].join("; ");
  if (unwell.every(({ createdAt }) => now - createdAt < STARTUP_TIME)) {
    return progress("WaitingForMachine", faults);
  }
  return warning(
    "ControlPlaneUnhealthy",
    `${faults}. Repair the machine, or delete its Machine to have it replaced`,
  );
}
