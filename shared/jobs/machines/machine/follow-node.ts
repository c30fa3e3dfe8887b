import { waiting } from "../../../engine/conditions.ts";
import { Blocked } from "../../../engine/blocked.ts";
import { KubeError } from "../../../kube/client.ts";
import { connectToCluster } from "../../../kube/managed-cluster.ts";
import { isImported } from "../../../model/annotations.ts";
import type { Cluster } from "../../../model/cluster-api/cluster.ts";
import { textAt, valueAt } from "../../../model/json/json-values.ts";
import type { StoredObject } from "../../../model/object.ts";
import { MINUTE } from "../../../runtime/clock.ts";
import type { MachineCheckpoint, MachineContext } from "./checkpoint.ts";
import type { Machine } from "./model.ts";
import { nodePatch } from "./node-patch.ts";
import { isNodeReady } from "../../../kube/node.ts";
import { findNode, healthOf, NODE_NOT_READY, patchNode } from "./node.ts";
import type { Node } from "../../../kube/node.ts";
import type { NodeIdentity } from "./node.ts";
import * as reasons from "./reasons.ts";
import { failed, retrying, type State } from "../../../engine/state.ts";

export const JOIN_TIMEOUT = 10 * MINUTE;
/** A kubelet is NotReady for a moment when it starts, which is no trouble. */
const NODE_START_UP = 5 * MINUTE;
const HOST_NAME = /^\{\{[^{}]*hostname[^{}]*\}\}$/;

export interface Subject {
  machine: Machine;
  cluster: Cluster;
  config: StoredObject | undefined;
}

/** Finds the Machine's Node, brings its labels and taints up to date, and says how it is. */
export async function followNode(context: MachineContext, subject: Subject): Promise<State> {
  const { checkpoint, clock } = context;
  const { machine, cluster, config } = subject;
  const obstacle = checkpoint.node ? undefined : obstacleToJoining(checkpoint, subject);
  if (obstacle) {
    checkpoint.couldJoinAt = undefined;
    return obstacle;
  }
  checkpoint.couldJoinAt ??= clock.now();
  const isOverdue = !checkpoint.node && clock.now() >= checkpoint.couldJoinAt + JOIN_TIMEOUT;
  try {
    const client = await connectToCluster(context, cluster);
    const searches = isOverdue || (!checkpoint.node && !isNamedAfterHost(config));
    const { node, namesake } = await findNode(client, identityOf(machine, checkpoint), {
      searches,
    });
    if (!node) return withoutNode(checkpoint, { isOverdue, namesake });

    const joinedAt = recordNode(context, node);
    const patch = nodePatch(machine, node);
    if (patch) await context.saveCheckpoint();
    const health = healthOf(await patchNode(client, node, (each) => nodePatch(machine, each)));
    const isStarting = health.reason === NODE_NOT_READY && clock.now() < joinedAt + NODE_START_UP;
    return isStarting ? { ...health, severity: "Info" } : health;
  } catch (error) {
    if (!(error instanceof KubeError || error instanceof Blocked)) throw error;
    const cause = `the cluster's API server cannot be used (${error.reason}): ${error.message}`;
    // Until the first control plane machine has booted, there is no API server to answer.
    const isExpected = error instanceof KubeError && !error.isSevere;
    if (!checkpoint.node && (isOverdue || isExpected)) {
      return withoutNode(checkpoint, { isOverdue, cause });
    }
    return retrying("ConnectionDown", cause);
  }
}

export function identityOf(
  machine: Machine,
  { node, providerID }: MachineCheckpoint,
): NodeIdentity {
  return { name: machine.name, nodeName: node?.name, providerID };
}

/** A VM's host name is its Machine's name, so such a Node is found without a listing. */
export function isNamedAfterHost(config: StoredObject | undefined): boolean {
  const names = ["init", "join"].map((step) =>
    textAt(config, `spec.${step}Configuration.nodeRegistration.name`),
  );
  return config !== undefined && names.every((name) => !name || HOST_NAME.test(name));
}

function obstacleToJoining(
  { isProvisioned, providerID }: MachineCheckpoint,
  { machine, cluster }: Subject,
): State | undefined {
  // It joined long ago, whatever Azure says of its VM now.
  if (isImported(machine.object) && providerID) return undefined;
  if (!isProvisioned || !providerID) {
    return waiting(reasons.WAITING_FOR_INFRASTRUCTURE, "it has no VM yet");
  }
  const isInitialized = valueAt(cluster, "status.initialization.controlPlaneInitialized") === true;
  if (isInitialized || machine.isControlPlane) return undefined;
  const message = "its VM is running, and joins once the control plane is initialised";
  return waiting(reasons.WAITING_FOR_CONTROL_PLANE, message);
}

function recordNode(context: MachineContext, node: Node): number {
  const { checkpoint, clock } = context;
  const { name, uid } = node.metadata;
  const isNew = checkpoint.node?.uid !== uid;
  if (isNew)
    context.record({ type: "Normal", reason: "NodeJoined", message: `Node ${name} joined` });
  const joinedAt = (isNew ? undefined : checkpoint.node?.joinedAt) ?? clock.now();
  const info = node.status?.nodeInfo;
  checkpoint.node = { name, uid, joinedAt, isReady: isNodeReady(node), ...(info && { info }) };
  return joinedAt;
}

function withoutNode(
  { node, providerID = "" }: MachineCheckpoint,
  found: { isOverdue: boolean; namesake?: Node | undefined; cause?: string },
): State {
  const { isOverdue, namesake, cause } = found;
  if (node) {
    const message = `Node ${node.name} has been deleted; delete the Machine too, and its owner replaces it`;
    return failed(reasons.NODE_DELETED, message);
  }
  if (namesake) {
    const message = `Node ${namesake.metadata.name} belongs to another VM, ${namesake.spec?.providerID}; delete that Node if it is left over, or else this Machine`;
    return failed("NodeOfAnotherVm", message);
  }
  if (!isOverdue)
    return waiting(reasons.WAITING_FOR_NODE, "its VM is running, and has yet to join");
  const command = `az vm boot-diagnostics get-boot-log --ids ${providerID.replace("azure://", "")}`;
  const advice = `read kubeadm's output with \`${command}\`, correct the cause, and delete the Machine to have it replaced`;
  const parts = [`its VM has not joined the cluster in ${JOIN_TIMEOUT / MINUTE} minutes`, cause];
  return failed(reasons.JOIN_TIMED_OUT, [...parts.filter(Boolean), advice].join("; "));
}
