import { isOrphaning } from "../../shared/model/annotations.ts";
import { isEnrolled } from "../../shared/model/cluster-api/enrolment.ts";
import { LAST_SYSTEM_POOL } from "../../shared/model/cluster-api/write-order.ts";
import { clusterNameOf } from "../../shared/model/cluster-membership.ts";
import { isFinalized } from "../../shared/model/deletion.ts";
import type { StoredObject } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import type { WaitOptions } from "../apply/follow.ts";
import { infrastructureOf } from "../apply/standalone.ts";
import type { Address, Client } from "../client/client.ts";
import { isNotFound } from "../client/transport.ts";
import { CliError } from "../errors.ts";
import { causeOf, makesMachines, pauseOf } from "../render/conditions.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { showAzureResources } from "./dry-run.ts";
import { canOrphan, orphan } from "./orphan.ts";
import { requireDeletable } from "./protection.ts";
import { readTargets, type Target } from "./read-targets.ts";
import { waitUntilGone } from "./wait.ts";

export interface RemoveOptions {
  ignoreNotFound?: boolean;
  dryRun?: boolean;
  orphan?: boolean;
  wait?: WaitOptions | undefined;
  /** Makes each request, for a caller that has conditions of its own. */
  send?: (target: Target) => Promise<StoredObject>;
}

/** As in kubectl, a missing object fails the command, but the other objects are still deleted. */
export async function remove(
  client: Client,
  addresses: Address[],
  options: RemoveOptions,
  terminal: Terminal,
): Promise<void> {
  const { dryRun = false, orphan: orphaned = false, wait } = options;
  const { targets, missing } = await readTargets(client, addresses);
  const canLoseLastPool = (pool: Target): boolean =>
    orphaned || targets.some((other) => goesInTurnWith(other, pool));
  if (orphaned || targets.length > 1) await requireDeletable(client, targets, canLoseLastPool);
  if (orphaned) await orphan(client, targets, { dryRun }, terminal);

  const {
    send = ({ address, object }): Promise<StoredObject> =>
      client.delete(address, { uid: object.metadata.uid, dryRun }),
  } = options;
  const pending: Target[] = [];
  // A Namespace is refused while it holds anything that is staying.
  // A cluster with machines goes first, so that no add-on is uninstalled from it on the way.
  const urgency = ({ address, object }: Target): number =>
    Number(address.kind.namespaced) + Number(makesMachines(object));
  for (const target of targets.toSorted((a, b) => urgency(b) - urgency(a))) {
    const cluster = targets.find((other) => goesInTurnWith(other, target));
    if (cluster) {
      pending.push(target);
      terminal.print([
        printable(`${labelOf(target.address)} goes with ${labelOf(cluster.address)}`),
      ]);
      continue;
    }
    const gone = await requestDeletion(send, target, { dryRun, orphaned });
    if (!gone) pending.push(target);
    terminal.print([printable(outcomeOf(target, { gone, dryRun, orphaned }))]);
  }
  if (dryRun) await showAzureResources(client, targets, { orphaned }, terminal);

  // An object that was already being deleted may have gone just now, and left something in Azure.
  const followed = targets.filter(
    (target) => pending.includes(target) || target.object.metadata.finalizers?.length,
  );
  if (!dryRun && followed.length > 0) {
    if (wait) await waitUntilGone(client, followed, { ...wait, orphaned }, terminal);
    else if (pending.length > 0) explainPending(pending, terminal);
  }
  if (missing.length > 0 && !options.ignoreNotFound) {
    throw new CliError(`not found: ${missing.map(labelOf).join(", ")}`);
  }
}

/** A Cluster deletes its workers, its control plane and its network in turn, and drains no Node. */
function goesInTurnWith(cluster: Target, { address, object }: Target): boolean {
  if (!makesMachines(cluster.object) || address.namespace !== cluster.address.namespace)
    return false;
  if (isEnrolled(object)) return clusterNameOf(object) === cluster.address.name;
  const network = infrastructureOf(cluster.object, address.namespace);
  return network !== undefined && labelOf(network) === labelOf(address);
}

/** Resolves with whether the object is already gone. */
async function requestDeletion(
  send: NonNullable<RemoveOptions["send"]>,
  target: Target,
  { dryRun, orphaned }: { dryRun: boolean; orphaned: boolean },
): Promise<boolean> {
  const { address } = target;
  try {
    return isFinalized(await send(target));
  } catch (error) {
    if (isNotFound(error)) return true;
    if (!(error instanceof CliError)) throw error;
    // A dry run has not stored the annotation that lets this pool go.
    if (dryRun && orphaned && error.message.includes(LAST_SYSTEM_POOL)) return false;
    throw new CliError(`${error.message} (${labelOf(address)} was not deleted, nor any after it)`);
  }
}

function outcomeOf(
  { address, object, owned }: Target,
  { gone, dryRun, orphaned }: { gone: boolean; dryRun: boolean; orphaned: boolean },
): string {
  const label = labelOf(address);
  if (gone && !dryRun) return `${label} deleted`;
  const parts = [dryRun ? `${label} would be deleted (dry run)` : `${label}: deletion has begun`];
  if (owned.length > 0)
    parts.push(`it owns ${owned.map((one) => labelOf(one.address)).join(", ")}`);
  if (orphaned && canOrphan(address)) {
    const isRelease = address.kind.kind === "Rollout";
    parts.push(
      isRelease ? "its ReplicaSets stay in the workload cluster" : "its resources stay in Azure",
    );
  } else if (address.kind.kind === "Rollout" && !isOrphaning(object)) {
    parts.push("its ReplicaSets and their pods go with it");
  }
  return parts.join("; ");
}

function explainPending(targets: Target[], terminal: Terminal): void {
  const warnings = targets
    .flatMap((target) => [target, ...target.owned])
    .flatMap(({ address, object }) => {
      // An externally managed object also shows as Paused, but is deleted at once.
      const pause = pauseOf(object);
      if (pause?.reason !== "Paused") return [];
      return `${labelOf(address)} stays until it is resumed: ${causeOf(pause)}`;
    });
  for (const warning of new Set(warnings)) terminal.warn(warning);
  terminal.note("Deletion goes on in the background. Repeat with --wait to follow it.");
}
