import { release } from "./claims.ts";
import { entriesOf, retire } from "./ledger.ts";
import { networkPhase, visitDue, type NetworkPhase, type NetworkSource } from "./phases.ts";
import { remove } from "./remove.ts";
import { NETWORK_PHASES } from "./types/index.ts";
import { resourceGroup } from "./types/resource-group.ts";
import type { NetworkMemory } from "./visit.ts";

/**
 * The phases in reverse, but for the group's, which comes first to decide whether it can go in
 * one call. They need no plan: they delete what was claimed, whatever the spec says by now.
 */
export function deletionPhases<Memory extends NetworkMemory>(
  source: Omit<NetworkSource<Memory>, "plan">,
): NetworkPhase<Memory>[] {
  const others = NETWORK_PHASES.filter((name) => name !== resourceGroup.phase);
  return [resourceGroup.phase, ...others.toReversed()].map((name) =>
    networkPhase<Memory>(name, async (context) => {
      const ledger = context.memory.network;
      await source.permit(context);
      if (!source.orphans(context)) await source.inherit?.(context);
      entriesOf(ledger).forEach(retire);
      ledger.current = true;

      // With nothing claimed there is nothing to ask Azure, so a broken identity is no obstacle.
      const ownsAny = entriesOf(ledger).some(({ claimed }) => claimed === "owner");
      if (ownsAny && !source.orphans(context)) {
        const visit = { context, ledger, arm: await source.connect(context) };
        return visitDue(visit, name, (entry) => remove(visit, entry));
      }
      for (const entry of entriesOf(ledger)) await release(context, entry);
      if (ownsAny) {
        const message = "its resources are left in Azure";
        context.record({ type: "Normal", reason: "Orphaned", message });
      }
    }),
  );
}
