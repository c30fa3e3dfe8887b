import { firstFew } from "../../../runtime/first-few.ts";
import { groupNameOf, nameOf } from "../../client/resource-id.ts";
import type { ResourceType } from "../../types/resource-type.ts";
import { release } from "../ownership/claims.ts";
import { entriesOf, type Ledger } from "../ledger/ledger.ts";
import { retire } from "../ledger/transitions.ts";
import { InUseError } from "../refusals.ts";
import { forEachDue, ledgerPhase, type AzurePhase, type Source } from "../phases.ts";
import { remove } from "./remove.ts";
import { resourceGroup } from "../../types/resource-group.ts";
import { scopeFor, type AzureContext, type Scope } from "../scope.ts";
import { together } from "../together.ts";

/** Leaves room in the object's 100 events for those of the deletion itself. */
const MAX_KEPT_EVENTS = 20;

export interface KeptResource {
  type: Pick<ResourceType, "name" | "label">;
  id: string;
  /** In words that follow "it stays". */
  reason: string;
}

export interface DeletionSource<Checkpoint> extends Omit<Source<Checkpoint>, "plan"> {
  /** Claims what the cluster itself made in Azure and left behind, so that it is deleted too. */
  claimLeftovers?(scope: Scope): Promise<void>;
  /** What the cluster itself made in Azure, and that must outlive it. */
  findKept?(scope: Scope): Promise<KeptResource[]>;
}

/**
 * The phases in reverse, after the resource group's, which decides whether to delete the group in
 * one call. They need no plan: they delete what was claimed, whatever the spec says by now.
 */
export function deletionPhases<Checkpoint>(
  source: DeletionSource<Checkpoint>,
): AzurePhase<Checkpoint>[] {
  const { phases } = source.types;
  const first = phases.filter((name) => name === resourceGroup.phase);
  return [...new Set([...first, ...phases.toReversed()])].map((name) =>
    ledgerPhase(source, name, async (context) => {
      const ledger = source.ledgerOf(context.checkpoint);
      if (!ledger.current) ledger.vacated = undefined;
      const scope = await beginDeletion(source, context);
      if (!scope) return leaveInAzure(context, ledger);
      if (!ledger.vacated) {
        await source.requireUnused?.(scope);
        await source.claimLeftovers?.(scope);
        recordKept(context, (await source.findKept?.(scope)) ?? []);
        ledger.vacated = true;
      }
      await removeDue(scope, name);
    }),
  );
}

/** Retires every entry. Undefined if Azure is not to be touched. */
export async function beginDeletion<Checkpoint>(
  source: DeletionSource<Checkpoint>,
  context: AzureContext<Checkpoint>,
): Promise<Scope | undefined> {
  const ledger = source.ledgerOf(context.checkpoint);
  await source.permit(context);
  if (!source.orphans(context)) await source.inherit?.(context);
  entriesOf(ledger).forEach(retire);
  // These go first, so that their group counts them as someone else's, and stays.
  for (const entry of entriesOf(ledger)) {
    if (entry.retained) await release({ context, ledger }, entry);
  }
  ledger.current = true;
  // With nothing claimed there is nothing to ask Azure, so a broken identity is no obstacle.
  if (!ownsAny(ledger) || source.orphans(context)) return undefined;
  return scopeFor(source, context, await source.connect(context));
}

/** InUseError stops the whole deletion. Any other failure stops only the resource that failed. */
async function removeDue(scope: Scope, phase: string): Promise<void> {
  const refusals: InUseError[] = [];
  await forEachDue(scope, phase, async (entry) => {
    if (refusals.length > 0) return;
    try {
      await remove(scope, entry);
    } catch (error) {
      if (!(error instanceof InUseError)) throw error;
      refusals.push(error);
    }
  });
  const [refusal] = refusals;
  if (!refusal) return;
  scope.ledger.vacated = undefined;
  throw refusal;
}

function recordKept(context: AzureContext, kept: KeptResource[]): void {
  const messages = kept.map(
    ({ type, id, reason }) => `${type.label} ${nameOf(id)} in ${groupNameOf(id)} stays ${reason}`,
  );
  for (const message of firstFew(messages, MAX_KEPT_EVENTS))
    context.record({ type: "Warning", reason: "Kept", message });
}

async function leaveInAzure(context: AzureContext, ledger: Ledger): Promise<void> {
  const leavesAny = ownsAny(ledger);
  await together(entriesOf(ledger), (entry) => release({ context, ledger }, entry));
  if (leavesAny) {
    const message = "its resources are left in Azure";
    context.record({ type: "Normal", reason: "Orphaned", message });
  }
}

function ownsAny(ledger: Ledger): boolean {
  return entriesOf(ledger).some(({ claimed }) => claimed === "owner");
}
