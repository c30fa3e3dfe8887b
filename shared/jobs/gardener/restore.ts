import { Blocked } from "../../engine/blocked.ts";
import { entriesOf, entryOf, type Ledger } from "../../azure/reconcile/ledger/ledger.ts";
import type { ResourcePlan } from "../../azure/reconcile/plan.ts";
import type { Manifest } from "../../model/object.ts";
import { operationOf } from "./annotations.ts";
import { planNetwork, type Site } from "./plan.ts";
import { listedIn, withRestoredState } from "./state.ts";

export interface Planned {
  plan: ResourcePlan;
  /** A warning, if the supplied state was passed over. */
  ignored?: string;
}

/**
 * Throws Blocked if a restore's state is of no use, unless the object holds its network already:
 * an export that is applied again brings old state along, and the ledger knows better.
 */
export function planFor(object: Manifest, site: Site, ledger: Ledger): Planned {
  const plan = planNetwork(site);
  if (operationOf(object) !== "restore") return { plan };
  try {
    return { plan: withRestoredState(plan, object) };
  } catch (error) {
    if (!(error instanceof Blocked) || !holdsNetwork(ledger)) throw error;
    const resources = plan.resources.map((resource) =>
      entryOf(ledger, resource.id)?.handedOver ? { ...resource, handedOver: true } : resource,
    );
    const ignored = `the supplied status.state is ignored (${error.reason}), as this object already holds its network; remove the restore annotation and the status from the manifest`;
    return { plan: { ...plan, resources }, ignored };
  }
}

/** Whether a restore may have something yet to claim, as far as can be told without the Secret. */
export function mayInherit(object: Manifest, ledger: Ledger): boolean {
  if (operationOf(object) !== "restore") return false;
  return holdsNetwork(ledger) || (unlessRefused(() => listedIn(object)) ?? []).length > 0;
}

/** Undefined if the state turns out to be of no use. */
export function unlessRefused<T>(useState: () => T): T | undefined {
  try {
    return useState();
  } catch (error) {
    if (error instanceof Blocked) return undefined;
    throw error;
  }
}

function holdsNetwork(ledger: Ledger): boolean {
  return entriesOf(ledger).some(({ claimed, made }) => claimed === "owner" && made);
}
