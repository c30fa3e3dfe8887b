import { Option, type Command } from "commander";
import pLimit from "p-limit";
import { kinds } from "../../shared/kinds.ts";
import { clusterKeyOf } from "../../shared/kube/managed-cluster.ts";
import { aksControlPlaneKey, enrolledControlPlaneKey } from "../../shared/model/cluster-api/aks.ts";
import { infrastructureKey, isCluster } from "../../shared/model/cluster-api/cluster.ts";
import { findKind, isReconciled } from "../../shared/model/kind.ts";
import { keyOf, type ObjectKey, type StoredObject } from "../../shared/model/object.ts";
import { labelOf } from "../apply/drafts.ts";
import { waitOptionsOf, type WaitFlags, type WaitOptions } from "../apply/follow.ts";
import { printResults } from "../apply/results.ts";
import { kindOf } from "../apply/standalone.ts";
import type { Applied } from "../apply/store.ts";
import { waitUntilReady } from "../apply/wait.ts";
import { connect, type Address, type Client } from "../client/client.ts";
import { isNotFound, unlessNotFound } from "../client/transport.ts";
import { pauseOn, shownObjects } from "../cluster/shown.ts";
import { CliError, ListedError } from "../errors.ts";
import { selectionOptions, timeoutOption } from "../flags.ts";
import { causeOf, driftWarnings, pauseOf } from "../render/conditions.ts";
import { printable } from "../render/text.ts";
import type { Terminal } from "../terminal.ts";
import { fetchSelected, nothingFound, select, selectionOf } from "./selection.ts";
import type { Selection, SelectionFlags } from "./selection.ts";

interface Flags extends SelectionFlags, WaitFlags {
  wait?: boolean;
  all?: boolean;
}

/** Each run that a request starts reads Azure, so a fleet's are not all asked for at once. */
const CONCURRENCY = 4;

export function addReconcileCommand(program: Command, terminal: Terminal): void {
  const command = program
    .command("reconcile")
    .description("check objects now, instead of at their next retry or resync")
    .argument("<kind>", "such as cluster or machine; KIND/NAME works too")
    .argument("[name]")
    .addOption(new Option("--all", "every object of the kind").conflicts("selector"))
    .addOption(new Option("--wait", "show progress until all is ready"))
    .addOption(timeoutOption("30m"));
  for (const option of selectionOptions()) command.addOption(option);
  command.action(async (word: string, given: string | undefined, flags: Flags) => {
    const selection = await selectionOf(select(word, given, flags));
    const { name } = selection;
    if (name && flags.all) throw new CliError("give a name or --all, not both");
    if (!name && !flags.all && !flags.selector) {
      throw new CliError("name one object, or select several with -l SELECTOR or --all");
    }
    const wait = flags.wait ? waitOptionsOf(flags, terminal) : undefined;
    const client = await connect(flags.kubeconfig);
    if (name) await reconcile(client, { ...selection, name }, wait, terminal);
    else await reconcileSelected(client, selection, wait, terminal);
  });
}

/** One object that is paused, only stored or refused does not keep the others from their runs. */
export async function reconcileSelected(
  client: Client,
  selection: Selection,
  wait: WaitOptions | undefined,
  terminal: Terminal,
): Promise<void> {
  const { kind } = selection;
  if (!findKind(kinds, kind)?.job) {
    throw new CliError(`${kind.plural} are only stored; reconcile the objects that use them`);
  }
  const objects = await shownObjects(client, selection, await fetchSelected(client, selection));
  if (objects.length === 0) return terminal.note(nothingFound(selection));

  const asked: Applied[] = [];
  const failures: string[] = [];
  await pLimit(CONCURRENCY).map(objects, async (object) => {
    const address = { ...keyOf(object), kind };
    const label = labelOf(address);
    const pause = pauseOf(object);
    if (pause) return terminal.warn(`${label} is left alone: ${causeOf(pause)}`);
    if (kind.needsEnrolment && !isReconciled(kind, object)) {
      return terminal.warn(`${label} is left alone: it is only stored`);
    }
    try {
      await requestRuns(client, address, object);
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      if (!isNotFound(error)) failures.push(`${label}: ${error.message}`);
      return;
    }
    terminal.print([printable(`${label} will be reconciled now`)]);
    if (object.metadata.deletionTimestamp) return;
    asked.push({ address, object, outcome: "unchanged", warnings: [] });
  });
  if (failures.length > 0) {
    const share = `${failures.length} of ${objects.length} ${kind.plural}`;
    throw new ListedError(`${share} could not be reconciled.`, failures.toSorted());
  }
  if (!wait) return;
  const ready = await waitUntilReady(client, asked, wait);
  for (const warning of driftWarnings(ready)) terminal.warn(warning);
}

export async function reconcile(
  client: Client,
  address: Address,
  wait: WaitOptions | undefined,
  terminal: Terminal,
): Promise<void> {
  const label = labelOf(address);
  const object = await client.get(address);
  // The server accepts the request for any object, and then starts nothing for these.
  const kind = findKind(kinds, address.kind);
  if (!kind?.job) throw new CliError(`${label} is only stored; reconcile an object that uses it`);
  if (kind.needsEnrolment && !isReconciled(kind, object)) {
    throw new CliError(
      `${label} is only stored until a Cluster with machines on takes it up; reconcile that Cluster`,
    );
  }
  await requestRuns(client, address, object);
  terminal.print([printable(`${label} will be reconciled now`)]);
  const pause = await pauseOn(client, address, object);
  if (pause) terminal.warn(`${label} is left alone: ${causeOf(pause)}`);
  if (!wait) return;
  if (object.metadata.deletionTimestamp) {
    throw new CliError(`${label} is being deleted; follow that with "slipway delete --wait"`);
  }
  const asked = { address, object, outcome: "unchanged" as const, warnings: [] };
  await printResults(client, await waitUntilReady(client, [asked], wait), terminal);
}

async function requestRuns(client: Client, address: Address, object: StoredObject): Promise<void> {
  await client.reconcile(address);
  const hasRuns = findKind(kinds, address.kind)?.job?.reconcile !== undefined;
  for (const key of actingFor(object, hasRuns)) {
    await unlessNotFound(client.reconcile({ ...key, kind: kindOf(key) }));
  }
}

/**
 * A Cluster's network, or on AKS its control plane, is what reads Azure. A pool has no runs: its
 * control plane acts for it, and its Cluster counts its Nodes.
 */
function actingFor(object: StoredObject, hasRuns: boolean): ObjectKey[] {
  if (isCluster(object)) {
    const key = aksControlPlaneKey(object) ?? infrastructureKey(object);
    return key && findKind(kinds, key)?.job ? [key] : [];
  }
  const controlPlane = !hasRuns && enrolledControlPlaneKey(object);
  return controlPlane ? [controlPlane, clusterKeyOf(object)] : [];
}
