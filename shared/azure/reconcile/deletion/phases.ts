import { release } from "../ownership/claims.ts";
import { entriesOf, retire } from "../ledger/ledger.ts";
import { InUseByMachines, requireNoMachines } from "../../network/machine-check.ts";
import { networkPhase, visitDue, type NetworkPhase, type NetworkSource } from "../phases.ts";
import { remove } from "./remove.ts";
import { NETWORK_PHASES } from "../../types/index.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import type { NetworkContext, NetworkCheckpoint, Visit } from "../visit.ts";

export interface DeletionSource<Checkpoint> extends Omit<NetworkSource<Checkpoint>, "plan"> {
  /** Claims what the cluster itself made in Azure and left behind, so that it is deleted too. */
  claimLeftovers?(visit: Visit): Promise<void>;
}

/**
 * The phases in reverse, but for the group's, which comes first to decide whether it can go in
 * one call. They need no plan: they delete what was claimed, whatever the spec says by now.
 */
export function deletionPhases<Checkpoint extends NetworkCheckpoint>(
  source: DeletionSource<Checkpoint>,
): NetworkPhase<Checkpoint>[] {
  const others = NETWORK_PHASES.filter((name) => name !== resourceGroup.phase);
  return [resourceGroup.phase, ...others.toReversed()].map((name) =>
    networkPhase<Checkpoint>(name, async (context) => {
      const ledger = context.checkpoint.network;
      if (!ledger.current) ledger.vacated = undefined;
      const visit = await beginDeletion(source, context);
      if (!visit) return leaveInAzure(context);
      if (!ledger.vacated) {
        await requireNoMachines(visit);
        await source.claimLeftovers?.(visit);
        ledger.vacated = true;
      }
      await removeDue(visit, name);
    }),
  );
}

/** Marks every resource as one that is to go. Undefined if Azure is not to be touched. */
export async function beginDeletion<Checkpoint extends NetworkCheckpoint>(
  source: DeletionSource<Checkpoint>,
  context: NetworkContext<Checkpoint>,
): Promise<Visit | undefined> {
  const ledger = context.checkpoint.network;
  await source.permit(context);
  if (!source.orphans(context)) await source.inherit?.(context);
  entriesOf(ledger).forEach(retire);
  ledger.current = true;
  // With nothing claimed there is nothing to ask Azure, so a broken identity is no obstacle.
  if (!ownsAny(context) || source.orphans(context)) return undefined;
  return { context, ledger, arm: await source.connect(context) };
}

/** Machines stop the whole deletion, where any other failure stops one resource's. */
async function removeDue(visit: Visit, phase: string): Promise<void> {
  const refusals: InUseByMachines[] = [];
  await visitDue(visit, phase, async (entry) => {
    if (refusals.length > 0) return;
    try {
      await remove(visit, entry);
    } catch (error) {
      if (!(error instanceof InUseByMachines)) throw error;
      refusals.push(error);
    }
  });
  const [refusal] = refusals;
  if (!refusal) return;
  visit.ledger.vacated = undefined;
  throw refusal;
}

async function leaveInAzure(context: NetworkContext): Promise<void> {
  const leavesAny = ownsAny(context);
  for (const entry of entriesOf(context.checkpoint.network)) await release(context, entry);
  if (leavesAny) {
    const message = "its resources are left in Azure";
    context.record({ type: "Normal", reason: "Orphaned", message });
  }
}

function ownsAny({ checkpoint }: NetworkContext): boolean {
  return entriesOf(checkpoint.network).some(({ claimed }) => claimed === "owner");
}
