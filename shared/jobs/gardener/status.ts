import { updatedConditions, type ConditionUpdate } from "../../engine/conditions.ts";
import type { Report, ReportInput } from "../../engine/pipeline.ts";
import { resourcesOf } from "../../azure/reconcile/status/inventory.ts";
import { entriesOf } from "../../azure/reconcile/ledger/ledger.ts";
import { isInLine } from "../../azure/reconcile/turns.ts";
import { loadBalancer } from "../../azure/types/load-balancer.ts";
import { natGateway } from "../../azure/types/nat-gateway.ts";
import { publicIp } from "../../azure/types/public-ip.ts";
import { resourceGroup } from "../../azure/types/resource-group.ts";
import { routeTable } from "../../azure/types/route-table.ts";
import { securityGroup } from "../../azure/types/security-group.ts";
import { subnet } from "../../azure/types/subnet.ts";
import { virtualNetwork } from "../../azure/types/virtual-network.ts";
import { withoutFinalizer } from "../../model/deletion.ts";
import type { StoredObject } from "../../model/object.ts";
import { isFullyDeleted, runOutcome } from "../../azure/reconcile/status/outcome.ts";
import { expectsState, OPERATION, operationOf } from "./annotations.ts";
import { FINALIZER } from "./kind.ts";
import { progressOf } from "./last-operation.ts";
import type { InfrastructureCheckpoint } from "./checkpoint.ts";
import { resultOf, type NetworkResult } from "./result.ts";
import { MIGRATED } from "./source.ts";
import { stateDigest } from "./state.ts";
import { statusOf } from "./status-schema.ts";
import { resourceConditions } from "../../azure/reconcile/status/conditions.ts";
import { NETWORK_TYPES } from "../../azure/network/types.ts";
import { NETWORK } from "../../azure/network/network.ts";

const CONDITIONS = new Map([
  [resourceGroup, { condition: "ResourceGroupReady" }],
  [virtualNetwork, { condition: "VNetReady" }],
  [securityGroup, { condition: "SecurityGroupsReady" }],
  [routeTable, { condition: "RouteTablesReady" }],
  [publicIp, { condition: "PublicIPsReady" }],
  [natGateway, { condition: "NATGatewaysReady" }],
  [subnet, { condition: "SubnetsReady" }],
  // Only a deletion has any: those that the shoot left behind.
  [{ ...loadBalancer, optional: true }, { condition: "LoadBalancersReady" }],
]);
const OWN_CONDITIONS = ["InSync", ...[...CONDITIONS.values()].map(({ condition }) => condition)];

type Input = ReportInput<InfrastructureCheckpoint>;

/** What `update-status` stores at the end of every run, in one conditional write. */
export function reportInfrastructure(input: Input): Report {
  const { object, checkpoint, now } = input;
  const { network: ledger } = checkpoint;
  const { generation, deletionTimestamp } = object.metadata;
  const { providerStatus, state, egressCIDRs } = newResult(input) ?? statusOf(object);

  const updates = conditionsFor(input);
  const [ready] = updates;
  const migrated = ready.reason === MIGRATED;
  const succeeded = hasSucceeded(input, ready);
  const resources = resourcesOf(ledger, NETWORK_TYPES);
  const status = {
    observedGeneration: generation,
    conditions: updatedConditions(input, updates, OWN_CONDITIONS),
    ...progressOf({ object, ledger, ready, migrated, succeeded, now }),
    providerStatus,
    state,
    egressCIDRs,
    network: resources.length > 0 ? { resources } : undefined,
  };

  // Writing `reconcile` woke the object, so a full run follows even if this one began too early.
  const isHandled = succeeded || operationOf(object) === "reconcile";
  const reported = isHandled ? withoutOperation({ ...object, status }) : { ...object, status };
  const isFree = migrated && succeeded && !deletionTimestamp;
  const isReady = ready.status === "True";
  return {
    object: isFree ? withoutFinalizer(reported, FINALIZER) : reported,
    outcome: runOutcome(ledger, { succeeded, isReady, severity: ready.severity }),
  };
}

/** Undefined keeps the stored result, as a restore needs until the phases have applied its state. */
function newResult({ object, checkpoint }: Input): NetworkResult | undefined {
  if (expectsState(object) && !hasAppliedState(object, checkpoint)) return undefined;
  return checkpoint.migrated ? checkpoint.migrated.result : resultOf(checkpoint);
}

function hasAppliedState(object: StoredObject, checkpoint: InfrastructureCheckpoint): boolean {
  return operationOf(object) === "restore" && checkpoint.restoredFrom === stateDigest(object);
}

function conditionsFor(input: Input): [ready: ConditionUpdate, ...others: ConditionUpdate[]] {
  const { failure } = input.checkpoint.network;
  if (!failure) {
    const updates = resourceConditions(NETWORK, input, CONDITIONS) as [
      ConditionUpdate,
      ...ConditionUpdate[],
    ];
    const isEarly = updates[0].status === "True" && !hasSucceeded(input, updates[0]);
    const message = `${OPERATION} has yet to be acted on`;
    return isEarly
      ? [{ type: "Ready", status: "False", severity: "Info", reason: "Waiting", message }]
      : updates;
  }
  const { severity, reason, message } = failure;
  const ready: ConditionUpdate = { type: "Ready", status: "False", severity, reason, message };
  return reason === MIGRATED ? [ready, { type: MIGRATED, status: "True", reason }] : [ready];
}

/** An annotation does not change the generation, so it may have arrived after the phases ran. */
function hasSucceeded({ object, checkpoint }: Input, ready: ConditionUpdate): boolean {
  const { network: ledger } = checkpoint;
  if (object.metadata.deletionTimestamp) return isFullyDeleted(ledger);
  if (ready.reason === MIGRATED) return !expectsState(object);
  if (ready.status !== "True" || operationOf(object) === "migrate") return false;
  // Whoever asked for a reconcile is told that it succeeded only once Azure has been read.
  const isAwaited = operationOf(object) || statusOf(object).lastOperation?.state !== "Succeeded";
  if (isAwaited && isInLine(ledger)) return false;
  if (!expectsState(object)) return true;
  return hasAppliedState(object, checkpoint) && entriesOf(ledger).every(({ checked }) => checked);
}

function withoutOperation(object: StoredObject): StoredObject {
  if (!operationOf(object)) return object;
  const { [OPERATION]: _, ...others } = object.metadata.annotations ?? {};
  const annotations = Object.keys(others).length > 0 ? others : undefined;
  return { ...object, metadata: { ...object.metadata, annotations } };
}
